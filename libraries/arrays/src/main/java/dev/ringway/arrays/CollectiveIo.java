package dev.ringway.arrays;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Work on files whose failure on one rank is the same {@link IOException} on all. */
final class CollectiveIo {
    /** A part of the work, after which the ranks compare notes. */
    interface Step<T> {
        T run() throws IOException;
    }

    private CollectiveIo() {}

    /** Runs a step, and has all ranks throw if it fails on any. Collective. */
    static <T> T together(Workspace workspace, String task, Step<T> step) throws IOException {
        T result = null;
        IOException failure = null;
        try {
            result = step.run();
        } catch (IOException e) {
            failure = e;
        }
        List<String> problems = notes(workspace, failure == null ? "" : describe(failure));
        for (int rank = 0; rank < problems.size(); rank++) {
            String problem = problems.get(rank);
            if (!problem.isEmpty()) {
                String where = problems.stream().allMatch(problem::equals) ? "" : " on rank " + rank;
                throw new IOException("cannot " + task + where + ": " + problem, failure);
            }
        }
        return requireNonNull(result);
    }

    private static String describe(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "there is no such file";
            case AccessDeniedException _ -> "permission is denied";
            default -> requireNonNullElse(failure.getMessage(), failure.toString());
        };
    }

    /** Returns each rank's text. Collective. */
    static List<String> notes(Workspace workspace, String own) {
        return workspace.fromEachRank(own.getBytes(UTF_8)).stream()
                .map(bytes -> new String(bytes, UTF_8))
                .toList();
    }

    /** Opening a pipe would wait without end, and a device must not be replaced. */
    static void requireNoSpecialFile(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException(Files.isDirectory(file) ? "it is a folder" : "it is not a regular file");
        }
    }
}
