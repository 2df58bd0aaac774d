package dev.ringway.internal.support.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.tls.TlsStream;
import java.io.IOException;
import java.io.Serial;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.net.ssl.SSLException;

/**
 * Mutual proof of the token, which itself never travels. Numbers are big-endian. The first eight bytes in each direction
 * keep their meaning in every version.
 *
 * <pre>
 * hello      client   "RWAY", version (4), job (8), nonce (16)
 * challenge  server   "RWAY", version (4), job (8), nonce (16)
 * proof      client   HMAC-SHA256(token, 'c' hello challenge binding)
 * verdict    server   HMAC-SHA256(token, 's' hello challenge binding), or zeros if the proof was wrong
 * </pre>
 *
 * The client proves first, so a client without the token gets nothing against which to test guesses. With TLS all of this is
 * inside the session, and the binding is keying material that is exported from it. A relay in the middle has a different
 * session with each end, so a proof that it passes on is wrong. Without TLS the binding is empty.
 *
 * <p>A server answers a client that differs from it in using TLS with 32 bytes in the clear, which start with "RTLS".
 */
public final class Handshake {
    /** The version of everything that ranks exchange, over sockets and through shared memory. */
    public static final int VERSION = 2;

    static final byte FIRST_BYTE = 'R';
    static final int HELLO_BYTES = 32;
    static final int PROOF_BYTES = 32;
    private static final int MAGIC = 0x52574159;
    private static final int TLS_DIFFERS = 0x52544C53;

    /** The other end is a Ringway rank that this one cannot work with. */
    public static final class Rejection extends ProtocolException {
        @Serial
        private static final long serialVersionUID = 1;

        /** What differs. */
        public enum Kind {
            VERSION,
            JOB,
            TOKEN,
            TLS
        }

        private final Kind kind;

        Rejection(Kind kind, String message) {
            super(message);
            this.kind = kind;
        }

        public Kind kind() {
            return kind;
        }
    }

    private Handshake() {}

    /** Proves the token on a new connection, and then runs a task. A failure goes to the connection's listener. */
    public static void run(Connection connection, Credentials credentials, Runnable onProved) throws IOException {
        if (credentials.tls() != null) {
            connection.startTls(credentials.tls(), true);
        }
        Client client = new Client(credentials);
        connection.write(client.hello());
        connection.read(HELLO_BYTES, challenge -> {
            connection.write(client.proof(challenge, connection.channelBinding()));
            connection.read(PROOF_BYTES, verdict -> {
                client.check(verdict);
                onProved.run();
            });
        });
    }

    /** Proves the token on a new blocking connection, and returns the other end's job. */
    public static long run(BlockingConnection connection, Credentials credentials, Deadline deadline)
            throws IOException {
        Client client = new Client(credentials);
        try {
            if (credentials.tls() != null) {
                connection.startTls(credentials.tls(), deadline);
            }
            connection.write(client.hello());
            ByteBuffer challenge = connection.read(HELLO_BYTES, deadline);
            connection.write(client.proof(challenge, connection.channelBinding()));
            client.check(connection.read(PROOF_BYTES, deadline));
            return challenge.getLong(8);
        } catch (TlsStream.ClearTextException e) {
            throw e.first == FIRST_BYTE ? tlsDiffers(true) : e;
        } catch (SSLException e) {
            throw new Rejection(
                    Rejection.Kind.TLS,
                    "TLS failed (" + e.getMessage()
                            + "); see that all ranks trust each other's RINGWAY_TLS_KEY_STORE, or that none has one");
        }
    }

    private static Rejection tlsDiffers(boolean ownUsesTls) {
        return new Rejection(
                Rejection.Kind.TLS,
                "it has RINGWAY_TLS=" + !ownUsesTls + " and this process has RINGWAY_TLS=" + ownUsesTls
                        + "; set the same on all ranks, as there is no fall-back to clear text");
    }

    /** Returns the answer to a client that differs from this server in using TLS. */
    static ByteBuffer refusalForTls() {
        return ByteBuffer.allocate(HELLO_BYTES).putInt(0, TLS_DIFFERS).putInt(4, VERSION);
    }

    /** Refuses any version but this one. */
    public static void requireVersion(int version) throws Rejection {
        if (version != VERSION) {
            throw new Rejection(
                    Rejection.Kind.VERSION,
                    "it speaks Ringway protocol version " + version + " and this process speaks " + VERSION
                            + "; run the same Ringway release on all ranks");
        }
    }

    private static ByteBuffer greeting(long job) {
        byte[] nonce = new byte[16];
        new SecureRandom().nextBytes(nonce);
        return ByteBuffer.allocate(HELLO_BYTES)
                .putInt(MAGIC)
                .putInt(VERSION)
                .putLong(job)
                .put(nonce)
                .flip();
    }

    private static void requireMagic(ByteBuffer greeting) throws ProtocolException {
        if (greeting.getInt(0) == TLS_DIFFERS) {
            throw tlsDiffers(false);
        }
        if (greeting.getInt(0) != MAGIC) {
            throw new ProtocolException("the other end is not Ringway");
        }
    }

    private static byte[] sign(
            Credentials credentials, char side, ByteBuffer hello, ByteBuffer challenge, byte[] binding) {
        byte[] message = ByteBuffer.allocate(1 + 2 * HELLO_BYTES + binding.length)
                .put((byte) side)
                .put(hello.duplicate())
                .put(challenge.duplicate())
                .put(binding)
                .array();
        return Hmac.sha256(credentials.token().getBytes(UTF_8), message);
    }

    private static boolean matches(byte[] expected, ByteBuffer given) {
        byte[] bytes = new byte[PROOF_BYTES];
        given.get(bytes);
        return MessageDigest.isEqual(expected, bytes);
    }

    private static final class Client {
        private final Credentials credentials;
        private final ByteBuffer hello;
        private byte[] expected = {};

        Client(Credentials credentials) {
            this.credentials = credentials;
            this.hello = greeting(credentials.job());
        }

        ByteBuffer hello() {
            return hello.duplicate();
        }

        ByteBuffer proof(ByteBuffer challenge, byte[] binding) throws ProtocolException {
            requireMagic(challenge);
            requireVersion(challenge.getInt(4));
            if (credentials.job() != Credentials.ANY_JOB && challenge.getLong(8) != credentials.job()) {
                throw new Rejection(Rejection.Kind.JOB, "it belongs to another job");
            }
            expected = sign(credentials, 's', hello, challenge, binding);
            return ByteBuffer.wrap(sign(credentials, 'c', hello, challenge, binding));
        }

        void check(ByteBuffer verdict) throws Rejection {
            if (!matches(expected, verdict)) {
                throw new Rejection(
                        Rejection.Kind.TOKEN,
                        "it has another token; set RINGWAY_TOKEN to the same secret on all ranks, or copy"
                                + " ~/.ringway/token from rank 0's host to the others"
                                + (credentials.tls() == null
                                        ? ""
                                        : ". If the tokens are the same, something between the hosts intercepts TLS"));
            }
        }
    }

    /** The accepting end. Owned by one thread. */
    static final class Server {
        private final Credentials credentials;
        private final ByteBuffer hello;
        private final ByteBuffer challenge;
        private boolean proved;

        Server(Credentials credentials, ByteBuffer hello) throws ProtocolException {
            requireMagic(hello);
            this.credentials = credentials;
            this.hello = hello;
            this.challenge = greeting(credentials.job());
        }

        ByteBuffer challenge() {
            return challenge.duplicate();
        }

        ByteBuffer verdict(ByteBuffer proof, byte[] binding) {
            proved = matches(sign(credentials, 'c', hello, challenge, binding), proof) && hello.getInt(4) == VERSION;
            return ByteBuffer.wrap(proved ? sign(credentials, 's', hello, challenge, binding) : new byte[PROOF_BYTES]);
        }

        boolean isProved() {
            return proved;
        }
    }
}
