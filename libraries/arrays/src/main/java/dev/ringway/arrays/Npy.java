package dev.ringway.arrays;

import static dev.ringway.arrays.CollectiveIo.notes;
import static dev.ringway.arrays.CollectiveIo.together;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes NumPy's {@code .npy} files. Each rank touches only the header and its own block, so all must see the
 * same file. Every method is collective, and if it fails on one rank, all throw the same {@link IOException} and the
 * workspace stays usable. Versions 1 to 3, both byte orders and Fortran order are read.
 *
 * <p>It also reads the arrays of a {@code .npz} archive by name, or without a name if there is only one. The last rank
 * then reads all of the array, for its checksum, and in a compressed archive each rank inflates it up to the end of its
 * block.
 */
public final class Npy {

    private Npy() {}

    /**
     * {@return the type and shape of a file's array, scattered evenly on axis 0} A single number is replicated.
     *
     * @param file the file
     * @param workspace where the array is to live
     * @throws IOException if the file cannot be read, is truncated or has an unsupported type
     */
    public static Layout layout(Path file, Workspace workspace) throws IOException {
        return evenLayout(headerOf(file, null, workspace), workspace);
    }

    /**
     * {@return the type and shape of an array in an archive, scattered evenly on axis 0}
     *
     * @param archive the {@code .npz} file
     * @param name the array's name
     * @param workspace where the array is to live
     * @throws IOException if the archive cannot be read, or has no such array of a supported type
     */
    public static Layout layout(Path archive, String name, Workspace workspace) throws IOException {
        return evenLayout(headerOf(archive, name, workspace), workspace);
    }

    /**
     * {@return the names of the arrays in an archive, in its order}
     *
     * @param archive the {@code .npz} file
     * @param workspace the ranks
     * @throws IOException if it cannot be read, or is no archive
     */
    public static List<String> names(Path archive, Workspace workspace) throws IOException {
        return together(workspace, "read " + archive, () -> NpySource.namesIn(archive));
    }

    private static Layout evenLayout(NpyHeader header, Workspace workspace) {
        Layout whole = Layout.replicated(workspace, header.type(), header.extents());
        return whole.dimensions() == 0 ? whole : whole.scatteredOn(0);
    }

    /**
     * {@return a file's array, in its {@link #layout}}
     *
     * @param file the file
     * @param workspace where the array is to live
     * @throws IOException if the file cannot be read, is truncated or has an unsupported type
     */
    public static DistributedArray read(Path file, Workspace workspace) throws IOException {
        return read(file, layout(file, workspace));
    }

    /**
     * {@return a file's array, cut in a given way}
     *
     * @param file the file
     * @param layout the layout of the result
     * @throws IOException if the file cannot be read, is truncated, or differs from the layout in type or shape
     */
    public static DistributedArray read(Path file, Layout layout) throws IOException {
        return readArray(file, null, layout);
    }

    /**
     * {@return an array of an archive, scattered evenly on axis 0}
     *
     * @param archive the {@code .npz} file
     * @param name the array's name
     * @param workspace where the array is to live
     * @throws IOException if the archive cannot be read, is damaged, or has no such array of a supported type
     */
    public static DistributedArray read(Path archive, String name, Workspace workspace) throws IOException {
        return readArray(archive, name, layout(archive, name, workspace));
    }

    /**
     * {@return an array of an archive, cut in a given way}
     *
     * @param archive the {@code .npz} file
     * @param name the array's name
     * @param layout the layout of the result
     * @throws IOException if the archive cannot be read, is damaged, or has no such array of the layout's type and
     *     shape
     */
    public static DistributedArray read(Path archive, String name, Layout layout) throws IOException {
        return readArray(archive, name, layout);
    }

    private static DistributedArray readArray(Path file, @Nullable String name, Layout layout) throws IOException {
        Workspace workspace = layout.workspace();
        NpyHeader header = headerOf(file, name, workspace);
        if (header.type() != layout.type() || !Arrays.equals(header.extents(), layout.shape())) {
            throw new IOException("cannot " + reading(file, name) + ": it holds " + header.type() + " " + header.shape()
                    + ", not " + layout);
        }
        DistributedArray array = layout.zeros();
        try {
            return together(workspace, reading(file, name), () -> {
                try (NpySource source = NpySource.open(file, name)) {
                    NpyBlock.read(source, header, array);
                    if (workspace.rank() == workspace.size() - 1) {
                        source.verify();
                    }
                    return array;
                }
            });
        } catch (IOException | RuntimeException e) {
            array.close();
            throw e;
        }
    }

    private static String reading(Path file, @Nullable String name) {
        return "read " + (name == null ? "" : "'" + name + "' of ") + file;
    }

    private static NpyHeader headerOf(Path file, @Nullable String name, Workspace workspace) throws IOException {
        NpyHeader header = together(workspace, reading(file, name), () -> {
            try (NpySource source = NpySource.open(file, name)) {
                return NpyHeader.read(source);
            }
        });
        List<String> seen = notes(workspace, header.toString());
        for (int rank = 1; rank < seen.size(); rank++) {
            if (!seen.get(rank).equals(seen.getFirst())) {
                throw new IOException("cannot " + reading(file, name) + ": the ranks see different files. Rank 0 sees "
                        + seen.getFirst() + ", and rank " + rank + " " + seen.get(rank));
            }
        }
        return header;
    }

    /**
     * Writes an array. The ranks fill a new file in the same folder, which takes the name only once it is complete and
     * on the disk. So a failure leaves an old file whole. A symbolic link is followed, and an old file's permissions
     * are kept.
     *
     * @param file the file
     * @param array the array; of a replicated one, rank 0's copy is written
     * @throws IOException if any rank fails to write
     */
    public static void write(Path file, DistributedArray array) throws IOException {
        NpyWriter.write(file, array);
    }
}
