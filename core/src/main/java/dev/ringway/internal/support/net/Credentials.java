package dev.ringway.internal.support.net;

import dev.ringway.internal.support.tls.Tls;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * What a connection has to prove.
 *
 * @param job the job's random number, or {@link #ANY_JOB}
 * @param token the job's secret
 * @param tls what encrypts the connection, or null for clear text
 */
public record Credentials(long job, String token, @Nullable Tls tls) {
    /** Stands for any job. A store uses it, and so does a client that does not know the job's number. */
    public static final long ANY_JOB = 0;

    /** Returns 256 random bits as text. */
    public static String newToken() {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    @Override
    public String toString() {
        return "job " + Long.toHexString(job);
    }
}
