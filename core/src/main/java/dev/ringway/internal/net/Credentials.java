package dev.ringway.internal.net;

import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * What a connection has to prove.
 *
 * @param job the job's random number, or {@link #ANY_JOB}
 * @param token the job's secret
 */
public record Credentials(long job, String token) {
    /** The job of a store, which serves any, and of a client that does not know it. */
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
