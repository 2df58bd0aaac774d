package dev.ringway.internal.support.net;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * HMAC as RFC 2104 defines it. {@code javax.crypto.Mac} gives the same result, but loads five security providers and
 * the export policy first, which adds 70 ms to the start of each rank.
 */
final class Hmac {
    private static final int BLOCK_BYTES = 64;
    private static final int INNER_PAD = 0x36;
    private static final int OUTER_PAD = 0x5C;

    private Hmac() {}

    static byte[] sha256(byte[] key, byte[] message) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            byte[] block = Arrays.copyOf(key.length > BLOCK_BYTES ? sha256.digest(key) : key, BLOCK_BYTES);
            return hash(sha256, block, OUTER_PAD, hash(sha256, block, INNER_PAD, message));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    private static byte[] hash(MessageDigest digest, byte[] key, int pad, byte[] message) {
        for (byte keyByte : key) {
            digest.update((byte) (keyByte ^ pad));
        }
        return digest.digest(message);
    }
}
