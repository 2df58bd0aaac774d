package dev.ringway.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compiled kernels on disk, which ranks share. A file is named by the hash of all that went into it, starts with the
 * hash of its code, and appears by a rename. A cache that is damaged or cannot be written only costs time.
 */
record KernelCache(@Nullable Path folder) {
    private static final int HASH_BYTES = 32;

    static KernelCache of(Variables variables) {
        String home = requireNonNullElse(variables.get("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        return variables.parse(
                "RINGWAY_KERNEL_CACHE",
                home + "/ringway/kernels",
                text -> new KernelCache(text.equals("off") ? null : Path.of(text)));
    }

    byte[] get(List<String> inputs, Supplier<byte[]> compiler) {
        if (folder == null) {
            return compiler.get();
        }
        Path file = folder.resolve(
                HexFormat.of().formatHex(hash(String.join("\0", inputs).getBytes(UTF_8))));
        try {
            byte[] stored = Files.readAllBytes(file);
            byte[] code = Arrays.copyOfRange(stored, Math.min(HASH_BYTES, stored.length), stored.length);
            if (Arrays.equals(hash(code), Arrays.copyOf(stored, HASH_BYTES))) {
                return code;
            }
        } catch (IOException absent) {
            Log.debug("no compiled kernels in " + file);
        }
        byte[] code = compiler.get();
        try {
            Path draft = Files.createTempFile(Files.createDirectories(folder), "draft", "");
            try {
                Files.write(
                        draft,
                        ByteBuffer.allocate(HASH_BYTES + code.length)
                                .put(hash(code))
                                .put(code)
                                .array());
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            Log.warn("cannot cache kernels in " + folder + ": " + e
                    + "; set RINGWAY_KERNEL_CACHE to a folder, or to off");
        }
        return code;
    }

    private static byte[] hash(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
