package dev.ringway.arrays;

import static dev.ringway.arrays.CollectiveIo.notes;
import static dev.ringway.arrays.CollectiveIo.together;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Writes a {@code .npy} file as a draft that all ranks fill, and renames the draft once it is complete. */
final class NpyWriter {
    private static final int MAX_DIMENSIONS = 64;
    private static final int MAX_LINKS = 40;

    private NpyWriter() {}

    static void write(Path file, DistributedArray array) throws IOException {
        Layout layout = array.layout();
        if (layout.dimensions() > MAX_DIMENSIONS) {
            throw new IllegalArgumentException("NumPy allows " + MAX_DIMENSIONS + " axes, not " + layout.dimensions());
        }
        Workspace workspace = layout.workspace();
        String task = "write " + file;
        ByteBuffer header = NpyHeader.bytesFor(layout);
        Path target = together(workspace, task, () -> followed(file));
        String name = notes(workspace, ".ringway-" + UUID.randomUUID() + ".tmp").getFirst();
        Path draft = target.resolveSibling(name);
        boolean leads = workspace.rank() == 0;
        try {
            together(workspace, task, () -> leads ? create(draft, target, header) : draft);
            together(
                    workspace,
                    task,
                    () -> leads || !layout.isReplicated() ? fill(draft, header.limit(), array) : draft);
            together(workspace, task, () -> leads ? Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE) : draft);
        } catch (IOException | RuntimeException e) {
            // Any rank may be the one that survives.
            try {
                Files.deleteIfExists(draft);
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private static Path followed(Path file) throws IOException {
        CollectiveIo.requireNoSpecialFile(file);
        Path target = file.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new IOException("its symbolic links form a loop");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        if (!Files.isDirectory(requireNonNull(target.getParent()))) {
            throw new IOException("there is no folder " + target.getParent());
        }
        if (Files.exists(target) && !Files.isWritable(target)) {
            throw new IOException("it is read-only");
        }
        return target;
    }

    private static Path create(Path draft, Path target, ByteBuffer header) throws IOException {
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            NpyBlock.writeFully(channel, header, 0);
            return draft;
        }
    }

    private static Path fill(Path draft, long dataStart, DistributedArray array) throws IOException {
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            NpyBlock.write(channel, dataStart, array);
            channel.force(false);
            return draft;
        } catch (NoSuchFileException e) {
            throw new IOException(
                    "the folder is not the one that rank 0 writes to; use a file system that all ranks share", e);
        }
    }
}
