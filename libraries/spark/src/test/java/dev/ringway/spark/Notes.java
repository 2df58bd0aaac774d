package dev.ringway.spark;

import dev.ringway.CollectiveException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeUnit;

/** Files in which tasks tell each other and the test what happened, which a failed task cannot return. */
record Notes(String folder) implements Serializable {
    void write(String name, Object text) throws IOException {
        Path draft = Files.writeString(Files.createTempFile(Path.of(folder), "draft", ""), text.toString());
        Files.move(draft, Path.of(folder, name), StandardCopyOption.ATOMIC_MOVE);
    }

    String await(String name) throws IOException, InterruptedException {
        Path file = Path.of(folder, name);
        for (long start = System.nanoTime(); !Files.exists(file); Thread.sleep(5)) {
            if (System.nanoTime() - start > TimeUnit.MINUTES.toNanos(2)) {
                throw new IOException("nobody wrote the note " + name);
            }
        }
        return Files.readString(file);
    }

    /** Runs a call, and notes the failure that ends it. */
    void recordFailureOf(String name, Runnable call) throws IOException {
        try {
            call.run();
        } catch (CollectiveException e) {
            write(name, e.reason() + " " + e.ranks() + " " + e.getMessage());
            throw e;
        }
    }
}
