package dev.ringway.natives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.harness.Probe;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryTest {
    @TempDir
    Path root;

    /** Each test has its own file name, as a library is never unloaded. */
    private Path install(String folder, String file, int mark) {
        return Probe.library(
                "int mark(void) { return " + mark + "; }", root.resolve(folder).resolve(file));
    }

    private static Library describe(String file) {
        return Library.named("Sample", file)
                .probing("mark")
                .inWheels("vendor/sample/lib")
                .inHomes("SAMPLE_HOME")
                .installedBy("pip install sample");
    }

    private Map<String, String> everyPlace() {
        return Map.of(
                "RINGWAY_LIBRARY_PATH", root.resolve("none") + ":" + root.resolve("own"),
                "VIRTUAL_ENV", root.resolve("venv").toString(),
                "CONDA_PREFIX", root.resolve("conda").toString(),
                "SAMPLE_HOME", root.resolve("home").toString());
    }

    @Test
    void findsAWheelByTheStartOfItsName() throws Throwable {
        String folder = "venv/lib/python3.12/site-packages/_sdk_libraries_gfx94X_dcgpu/lib";
        install(folder, "libfamily.so.1", 1);
        NativeLibrary library = Library.named("Sample", "libfamily.so.1")
                .inWheels("_sdk_libraries*/lib")
                .installedBy("pip install sample")
                .load(everyPlace()::get);
        assertThat(library.path()).startsWithRaw(root.resolve(folder));
    }

    @Test
    void takesThePlacesInOrder() throws Throwable {
        List<String> folders =
                List.of("own", "venv/lib/python3.12/site-packages/vendor/sample/lib", "conda/lib", "home/lib64");
        for (int first = 0; first < folders.size(); first++) {
            String file = "liborder" + first + ".so.1";
            for (int place = first; place < Math.min(first + 2, folders.size()); place++) {
                install(folders.get(place), file, place);
            }
            NativeLibrary library = describe(file).load(everyPlace()::get);
            assertThat(library.path())
                    .isEqualTo(root.resolve(folders.get(first)).resolve(file));
            assertThat((int) library.function("mark", "i()").invokeExact()).isEqualTo(first);
        }
    }

    @Test
    void findsWheelsBesideThePythonOnThePath() throws IOException {
        Path file = install("usr/local/lib/python3.12/dist-packages/vendor/sample/lib", "libwheel.so.1", 1);
        Files.createFile(
                Files.createDirectories(root.resolve("usr/bin")).resolve("python3"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Map<String, String> variables = Map.of("PATH", root.resolve("usr/bin").toString());
        assertThat(describe("libwheel.so.1").load(variables::get).path()).isEqualTo(file);
    }

    @Test
    void prefersTheCopyInTheProcess() {
        Path first = install("home/lib", "libloaded.so.1", 1);
        describe("libloaded.so.1").load(everyPlace()::get);
        install("own", "libloaded.so.1", 2);
        assertThat(describe("libloaded.so.1").load(everyPlace()::get).path()).isEqualTo(first);
    }

    @Test
    void passesOverACopyThatLacksAProbedSymbol() {
        Probe.library("int other;", root.resolve("own/libold.so.1"));
        Path good = install("conda/lib", "libold.so.1", 1);
        assertThat(describe("libold.so.1").load(everyPlace()::get).path()).isEqualTo(good);
    }

    @Test
    void aFailureSaysWhatWasTriedAndIsNotRemembered() throws IOException {
        Files.writeString(Files.createDirectories(root.resolve("own")).resolve("libbroken.so.1"), "text");
        Library library = describe("libbroken.so.1");
        assertThatThrownBy(() -> library.load(everyPlace()::get))
                .isInstanceOf(MissingLibraryException.class)
                .hasMessageContainingAll(
                        "own/libbroken.so.1: file too short",
                        "CONDA_PREFIX=" + root.resolve("conda") + ": not there",
                        "the system's folders: not there",
                        "pip install sample");
        install("home/lib", "libbroken.so.1", 1);
        assertThat(library.load(everyPlace()::get)).isSameAs(library.loaded());
    }

    @Test
    void aMissingFunctionFailsWhenItIsCalled() {
        install("own", "libpartial.so.1", 1);
        MethodHandle absent =
                describe("libpartial.so.1").load(everyPlace()::get).function("absent", "i(l)");
        assertThatThrownBy(() -> absent.invoke(1L))
                .isInstanceOf(MissingLibraryException.class)
                .hasMessageContaining("libpartial.so.1 lacks absent");
    }
}
