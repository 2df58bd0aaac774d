package dev.ringway.arrays;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.DataType;
import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that real NumPy writes and reads. */
class NpyTest {
    private static final String VALUES = """
            import sys, itertools, pathlib, numpy as np
            folder = pathlib.Path(sys.argv[1])
            def values(shape, code):
                i = np.arange(int(np.prod(shape))).reshape(shape)
                return np.asarray(i / 4 - 3 + (1j * (i % 7) if 'c' in code else 0)).astype(code)
            """;

    @TempDir
    static Path samples;

    @TempDir
    Path folder;

    private static String numpy(String script, Path where) {
        return Child.run(
                Tools.prefix("pytorch").resolve("bin/python").toString(), "-c", VALUES + script, where.toString());
    }

    @BeforeAll
    static void writeSamples() {
        numpy("""
                (folder / 'good').mkdir()
                def save(name, array, version=None):
                    with open(folder / 'good' / name, 'wb') as file:
                        np.lib.format.write_array(file, array, version)
                for code, end, order, version in itertools.product(['f4', 'f8', 'c8', 'c16'], '<>', 'CF', [1, 2, 3]):
                    save(f'{code}-{ord(end)}-{order}-{version}', np.array(values((4, 2, 5), end + code), order=order), (version, 0))
                for name, shape in dict(scalar=(), empty=(0, 3), line=(7,), large=(700, 501)).items():
                    save(name + '-C', values(shape, 'f8'))
                    save(name + '-F', np.array(values(shape, '>c16'), order='F'))
                np.save(folder / 'plain.npy', values((4, 5), 'f8'))
                np.save(folder / 'integers.npy', np.arange(3, dtype='<i8'))
                np.save(folder / 'halves.npy', np.ones(3, '<f2'))
                np.save(folder / 'objects.npy', np.array([{}]))
                np.save(folder / 'records.npy', np.zeros(3, [('descr', 'f8')]))
                np.savez(folder / 'archive.npz', a=np.ones(3), b=np.arange(2))
                np.savez(folder / 'single.npz', values((4, 5), 'f4'))
                members = {'model': values((300, 7, 80), 'f8'), 'wave \\u00e9': np.asfortranarray(values((4, 2, 5), '>c8'))}
                np.savez(folder / 'stored.npz', **members)
                np.savez_compressed(folder / 'compressed.npz', **members)
                """, samples);
    }

    /** A check that may throw. */
    private interface Body {
        void run(Workspace workspace) throws IOException;
    }

    private static void onRanks(int ranks, Body body) {
        Suite.onHost(ranks, workspace -> {
            try {
                body.run(workspace);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static Matrix values(Layout layout) {
        return Matrix.of(
                (int) layout.count(),
                1,
                (i, _) -> i / 4.0 - 3,
                (i, _) -> layout.type().isComplex() ? i % 7 : 0);
    }

    private static List<Path> filesIn(Path where) throws IOException {
        try (Stream<Path> files = Files.list(where)) {
            return files.sorted().toList();
        }
    }

    @Test
    void everyVersionOrderAndTypeRoundTrips() throws IOException {
        List<Path> files = filesIn(samples.resolve("good"));
        onRanks(3, workspace -> {
            for (Path file : files) {
                DistributedArray array = Npy.read(file, workspace);
                Layout layout = array.layout();
                values(layout).assertHeldBy(array, file.toString(), 0);
                for (int axis = 1; axis < layout.dimensions(); axis++) {
                    array = Npy.read(file, layout.scatteredOn(axis));
                    values(layout).assertHeldBy(array, file.toString(), 0);
                }
                Npy.write(folder.resolve(file.getFileName()), array);
            }
        });

        assertThat(numpy("""
                        same = 0
                        for path in (folder / 'good').iterdir():
                            theirs, ours = np.load(path), np.load(pathlib.Path(%s) / path.name)
                            same += ours.shape == theirs.shape and ours.dtype == theirs.dtype.newbyteorder('=') and np.array_equal(ours, theirs)
                        print(same)
                        """.formatted("'" + folder + "'"), samples)).isEqualTo("56");
    }

    @Test
    void archivesAreReadByName() {
        onRanks(4, workspace -> {
            for (Path archive : List.of(samples.resolve("stored.npz"), samples.resolve("compressed.npz"))) {
                assertThat(Npy.names(archive, workspace)).containsExactly("model", "wave é");
                DistributedArray wave = Npy.read(archive, "wave é.npy", workspace);
                values(wave.layout()).assertHeldBy(wave, archive.toString(), 0);
                Layout tiles = Npy.layout(archive, "model", workspace).tiledOn(0, 2);
                values(tiles).assertHeldBy(Npy.read(archive, "model", tiles), archive.toString(), 0);
            }
            DistributedArray only = Npy.read(samples.resolve("single.npz"), workspace);
            values(only.layout()).assertHeldBy(only, "an archive's only array", 0);
        });
    }

    @Test
    void aBadArchiveNamesTheCause() throws IOException {
        byte[] bytes = Files.readAllBytes(samples.resolve("single.npz"));
        assertUnreadable(Files.write(folder.resolve("short.npz"), Arrays.copyOf(bytes, 200)), "truncated or damaged");
        bytes[220] ^= 1;
        Files.write(folder.resolve("flipped.npz"), bytes);
        onRanks(2, workspace -> {
            assertThatThrownBy(() -> Npy.read(folder.resolve("flipped.npz"), workspace))
                    .hasMessageContaining("on rank 1: its member arr_0.npy is damaged");
            assertThatThrownBy(() -> Npy.read(samples.resolve("archive.npz"), "c", workspace))
                    .hasMessageEndingWith("the archive has no such array, only [a, b]");
            assertThatThrownBy(() -> Npy.read(samples.resolve("archive.npz"), "b", workspace))
                    .hasMessageContainingAll("cannot read 'b' of ", "its type '<i8'");
            assertThatThrownBy(() -> Npy.read(samples.resolve("plain.npy"), "a", workspace))
                    .hasMessageContaining("it is not a .npz archive");
        });
    }

    private static void assertUnreadable(Path file, String cause) {
        onRanks(
                2,
                workspace -> assertThatThrownBy(() -> Npy.read(file, workspace))
                        .isInstanceOf(IOException.class)
                        .hasMessageStartingWith("cannot read " + file + ": ")
                        .hasMessageContaining(cause));
    }

    @ParameterizedTest
    @CsvSource({
        "integers.npy, its type '<i8' is not float32",
        "halves.npy, its type '<f2'",
        "objects.npy, its type '|O'",
        "records.npy, structured array",
        "archive.npz, 'zip archive; name one of its arrays, [a, b]'",
        "missing.npy, no such file",
        "good, it is a folder"
    })
    void anUnsupportedFileNamesTheCause(String name, String cause) {
        assertUnreadable(samples.resolve(name), cause);
    }

    @Test
    void aDamagedFileNamesTheCause() throws IOException {
        String plain = Files.readString(samples.resolve("plain.npy"), ISO_8859_1);
        Map.of(
                        "",
                        "it is empty",
                        plain.substring(0, 4),
                        "truncated: it has 4 bytes",
                        plain.substring(0, 50),
                        "its header needs 128",
                        plain.substring(0, 287),
                        "it has 287 bytes, and its FLOAT64 array of shape [4, 5] needs 288",
                        "1,2,3\n",
                        "not a .npy file",
                        plain.replace("NUMPY\u0001", "NUMPY\u0004"),
                        "version 4.0",
                        plain.replace("(4, 5)", "(4,-5)"),
                        "no valid 'shape'",
                        plain.replace("(4, 5), }" + " ".repeat(20), "(40000000000, 50000000000), }"),
                        "larger than any file",
                        plain.replace("\n", "\r\n"),
                        "copied as text")
                .forEach((content, cause) -> {
                    Path file = folder.resolve("damaged.npy");
                    assertThatCode(() -> Files.writeString(file, content, ISO_8859_1))
                            .doesNotThrowAnyException();
                    assertUnreadable(file, cause);
                });
    }

    @Test
    void aFailureOnOneRankReachesAll() {
        onRanks(3, workspace -> {
            Path plain = samples.resolve("plain.npy");

            assertThatThrownBy(() -> Npy.read(workspace.rank() == 2 ? folder.resolve("gone") : plain, workspace))
                    .hasMessageEndingWith("on rank 2: there is no such file");
            assertThatThrownBy(
                            () -> Npy.read(workspace.rank() == 2 ? samples.resolve("good/line-C") : plain, workspace))
                    .hasMessageContaining("the ranks see different files");
            assertThatThrownBy(() -> Npy.read(plain, Layout.scattered(workspace, DataType.FLOAT32, 4, 5)))
                    .hasMessageContaining("it holds FLOAT64 [4, 5], not FLOAT32 [4, 5]");
            assertThat(Npy.read(plain, workspace).norm(Double.POSITIVE_INFINITY))
                    .isEqualTo(3);
        });
    }

    @Test
    void aFailedWriteLeavesTheOldFileWhole() throws IOException {
        Path shared = Files.createDirectory(folder.resolve("shared"));
        Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
        Path file = Files.copy(samples.resolve("plain.npy"), shared.resolve("x.npy"));

        onRanks(
                3,
                workspace -> assertThatThrownBy(() -> Npy.write(
                                workspace.rank() == 1 ? elsewhere.resolve("x.npy") : file,
                                Layout.scattered(workspace, DataType.FLOAT64, 9).zeros()))
                        .hasMessageContaining("on rank 1: the folder is not the one that rank 0 writes to"));

        assertThat(file).hasSameBinaryContentAs(samples.resolve("plain.npy"));
        assertThat(filesIn(shared)).containsExactly(file);
    }

    @Test
    void aWriteKeepsLinksAndPermissions() throws IOException {
        Path file = Files.createFile(
                folder.resolve("x.npy"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Path link = Files.createSymbolicLink(folder.resolve("link.npy"), file.getFileName());

        onRanks(2, workspace -> Npy.write(link, Npy.read(samples.resolve("plain.npy"), workspace)));

        assertThat(link).isSymbolicLink();
        assertThat(file).hasSameBinaryContentAs(samples.resolve("plain.npy"));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }
}
