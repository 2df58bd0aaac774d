package dev.ringway.internal.memory;

import dev.ringway.internal.support.Log;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The folder in which shared memory is made, and what to say when it has no room. Any thread may use one. */
public final class SharedFolder {
    private final Path path;
    private final AtomicBoolean complained = new AtomicBoolean();

    public SharedFolder(Path path) {
        this.path = path;
    }

    /** Returns the free bytes, or 0 if the folder cannot be used. */
    public long freeBytes() {
        return path.toFile().getUsableSpace();
    }

    /**
     * Returns a new file, or null after saying why not.
     *
     * @param otherwise what the caller does without it
     */
    public @Nullable SharedFile create(long bytes, String otherwise) {
        // A file channel closes itself on an interrupted thread, which has nothing to do with the room in the folder.
        boolean interrupted = Thread.interrupted();
        try {
            if (Files.isDirectory(path) && freeBytes() < bytes) {
                complain(bytes, "too little room", otherwise);
                return null;
            }
            return SharedFile.create(path, bytes);
        } catch (ClosedByInterruptException e) {
            return create(bytes, otherwise);
        } catch (IOException | UnsupportedOperationException e) {
            complain(bytes, e.toString(), otherwise);
            return null;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static String adviceFor(String why) {
        if (why.contains("Too many open files")) {
            return "raise ulimit -n, or close buffers sooner";
        }
        boolean full = why.equals("too little room") || why.contains("No space left");
        return (full ? "enlarge it (docker run --shm-size=1g) or set" : "set") + " RINGWAY_SHM_DIR to another tmpfs";
    }

    /** Warns, the first time only, that less shared memory is used than was wanted. */
    public void complain(long wantedBytes, String why, String otherwise) {
        if (!complained.getAndSet(true)) {
            Log.warn("wanted " + wantedBytes + " bytes of shared memory in " + path + ", which has " + freeBytes()
                    + " free (" + why + "), so " + otherwise + ". Results are the same but calls are slower; "
                    + adviceFor(why));
        }
    }
}
