package dev.ringway.internal.bootstrap.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shows a job's own token to {@code ringway status}. The token lies in an owner-only file that has no name, so the same
 * user reaches it through {@code /proc} and nothing is left behind.
 */
public final class TokenDescriptor implements AutoCloseable {
    private final @Nullable FileChannel channel;

    /**
     * Holds a token open, if the folder allows that.
     *
     * @param port the port of the rank's control thread, which tells it from other ranks in this process
     */
    TokenDescriptor(Path folder, int port, String token) {
        this.channel = open(folder.resolve(prefix(port) + System.nanoTime()), token);
    }

    private static String prefix(int port) {
        return "ringway-token-" + port + "-";
    }

    private static @Nullable FileChannel open(Path file, String token) {
        try {
            FileChannel opened = FileChannel.open(
                    file,
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            try {
                opened.write(ByteBuffer.wrap(token.getBytes(UTF_8)));
                return opened;
            } catch (IOException e) {
                opened.close();
                throw e;
            }
        } catch (IOException | UnsupportedOperationException e) {
            Log.debug("ringway status will not see this job", e);
            return null;
        }
    }

    /** Returns the token that a rank in another process holds open, if it does. */
    public static Optional<String> read(long pid, int port) throws IOException {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    if (Files.readSymbolicLink(descriptor).toString().contains(prefix(port))) {
                        return Optional.of(Files.readString(descriptor));
                    }
                } catch (NoSuchFileException closedMeanwhile) {
                    Log.debug(descriptor + " has been closed");
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            Log.debug("closing the token's file", e);
        }
    }
}
