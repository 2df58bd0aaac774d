package dev.ringway.internal.support.tls;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Variables;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A process's keys, and whom it trusts. Without a site's key store it presents a certificate that it has just made, and
 * accepts any, because the proof of the token is bound to the session and is what tells a rank from a relay. Any thread
 * may use it.
 */
public final class Tls {
    private static final String KEY_STORE = "RINGWAY_TLS_KEY_STORE";
    private static final String TRUST_STORE = "RINGWAY_TLS_TRUST_STORE";
    private static final String PASSWORD = "RINGWAY_TLS_PASSWORD";

    /** Null stands for the context with the self-signed certificate, which is made on first use. */
    private final @Nullable SSLContext siteContext;

    private Tls(@Nullable SSLContext siteContext) {
        this.siteContext = siteContext;
    }

    /** Returns the TLS of a process without a key store. */
    public static Tls selfSigned() {
        return new Tls(null);
    }

    /** Returns what the variables ask for, or null for clear text. */
    public static @Nullable Tls of(Variables variables) {
        boolean hasStore = variables.has(KEY_STORE);
        if (!variables.parse("RINGWAY_TLS", Boolean.toString(hasStore), Variables::flag)) {
            return null;
        }
        if (!hasStore && variables.has(TRUST_STORE)) {
            throw new IllegalArgumentException(
                    TRUST_STORE + " is set but " + KEY_STORE + " is not; each rank needs a certificate too");
        }
        return new Tls(hasStore ? siteContext(variables) : null);
    }

    private static SSLContext siteContext(Variables variables) {
        char[] password = requireNonNullElse(variables.get(PASSWORD), "").toCharArray();
        KeyStore keys = variables.parse(KEY_STORE, "", path -> load(path, password));
        KeyStore trusted =
                variables.has(TRUST_STORE) ? variables.parse(TRUST_STORE, "", path -> load(path, password)) : keys;
        try {
            boolean hasKey = false;
            for (String alias : Collections.list(keys.aliases())) {
                hasKey |= keys.isKeyEntry(alias);
            }
            if (!hasKey) {
                throw new KeyStoreException("it holds no private key");
            }
            KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
            own.init(keys, password);
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    KEY_STORE + "=" + variables.get(KEY_STORE) + " cannot be used: " + e.getMessage(), e);
        }
    }

    private static KeyStore load(String path, char[] password) {
        try {
            return KeyStore.getInstance(new File(path), password);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    "expected a PKCS12 or JKS file that " + PASSWORD + " opens (" + e.getMessage() + ")", e);
        }
    }

    /** Starts TLS as the end that has connected. */
    public TlsStream client(ByteChannel channel) throws SSLException {
        return new TlsStream(channel, engine(true), ByteBuffer.allocate(0));
    }

    /** Starts TLS as the end that has accepted, and has read {@link TlsStream#FIRST_BYTE}. */
    public TlsStream server(ByteChannel channel) throws SSLException {
        return new TlsStream(channel, engine(false), ByteBuffer.wrap(new byte[] {TlsStream.FIRST_BYTE}));
    }

    private SSLEngine engine(boolean client) {
        SSLEngine engine = (siteContext != null ? siteContext : SelfSignedContext.INSTANCE).createSSLEngine();
        engine.setUseClientMode(client);
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        engine.setNeedClientAuth(siteContext != null);
        return engine;
    }
}
