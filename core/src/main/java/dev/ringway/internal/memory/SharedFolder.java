package dev.ringway.internal.memory;

import dev.ringway.internal.support.Log;
import java.io.IOException;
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
        try {
            if (Files.isDirectory(path) && freeBytes() < bytes) {
                complain(bytes, "too little room", otherwise);
                return null;
            }
            return SharedFile.create(path, bytes);
        } catch (IOException | UnsupportedOperationException e) {
            complain(bytes, e.toString(), otherwise);
            return null;
        }
    }

    /** Warns, the first time only, that less shared memory is used than was wanted. */
    public void complain(long wantedBytes, String why, String otherwise) {
        if (!complained.getAndSet(true)) {
            Log.warn("wanted " + wantedBytes + " bytes of shared memory in " + path + ", which has " + freeBytes()
                    + " free (" + why + "), so " + otherwise + ". Results are the same but calls are slower; enlarge it"
                    + " (docker run --shm-size=1g) or set RINGWAY_SHM_DIR to another tmpfs");
        }
    }
}
