package dev.ringway.internal.bootstrap.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.support.Log;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Carries the invitation in a file in the user's home folder. It serves MPI's launchers, which name the job but not
 * rank 0's host.
 */
final class UserFolderChannel implements InvitationChannel {
    private static final String PREFIX = "invitation-";

    private final UserFolder home;
    private final Path file;
    private byte @Nullable [] published;

    UserFolderChannel(UserFolder home, String job) {
        this.home = home;
        this.file = home.file(PREFIX + UUID.nameUUIDFromBytes(job.getBytes(UTF_8)));
    }

    @Override
    public void publish(byte[] invitation) throws IOException {
        Files.move(home.draft(invitation), file, StandardCopyOption.ATOMIC_MOVE);
        published = invitation;
        // Jobs that were killed during their rendezvous have left their files behind.
        long dayAgo = System.currentTimeMillis() - Duration.ofDays(1).toMillis();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(requireNonNull(file.getParent()), PREFIX + "*")) {
            for (Path other : files) {
                if (other.toFile().lastModified() < dayAgo) {
                    Files.deleteIfExists(other);
                }
            }
        }
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException notYet) {
            return Optional.empty();
        }
    }

    @Override
    public void endRendezvous() {
        try {
            // Another member may have replaced it.
            if (published != null
                    && Arrays.equals(published, fetch(Duration.ZERO).orElse(null))) {
                Files.deleteIfExists(file);
            }
            published = null;
        } catch (IOException e) {
            Log.warn("cannot delete " + file, e);
        }
    }

    @Override
    public String toString() {
        return file + " (if the hosts do not share this folder, set MASTER_ADDR and RINGWAY_TOKEN)";
    }
}
