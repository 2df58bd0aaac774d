package dev.ringway.ncclnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.Libfabric;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The plugin laid out as the build lays it out, in a folder whose name needs escaping in a URL. */
final class Installed {
    static final Path MODULE = Tools.root().resolve("native/nccl-net");

    static final Path SOURCES = MODULE.resolve("src/test/c");

    private static final Path FOLDER = MODULE.resolve("target/installed 100% here");
    private static boolean made;

    private Installed() {}

    static synchronized Path folder() {
        try {
            Libfabric.load(new Variables(Map.of()));
        } catch (MissingLibraryException e) {
            Tools.require(false, e.getMessage());
        }
        Tools.requireWorking("cc", "--version");
        if (!made) {
            copyLibraries(FOLDER);
            Map.of(
                            "ringway",
                            Group.class,
                            "ringway-native",
                            C.class,
                            "ringway-ofi",
                            Libfabric.class,
                            "ringway-nccl-net",
                            Plugin.class)
                    .forEach((name, member) -> pack(member, FOLDER.resolve(name + ".jar")));
            made = true;
        }
        return FOLDER;
    }

    /** Compiles one of the programs that stand in for NCCL. */
    static Path compile(String source, Path folder) {
        return Probe.compile(
                "#include <" + source + ">\n",
                folder.resolve("run-" + source.replace(".c", "")),
                List.of("-O1", "-I" + SOURCES, "-pthread", "-ldl"));
    }

    static void copyLibraries(Path folder) {
        Stream.of("libnccl-net-ringway.so", "librccl-net-ringway.so")
                .forEach(name -> copy(MODULE.resolve("target/native").resolve(name), folder.resolve(name)));
    }

    private static void pack(Class<?> member, Path jar) {
        Path code = Path.of(URI.create(
                member.getProtectionDomain().getCodeSource().getLocation().toString()));
        if (Files.isDirectory(code)) {
            ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
            assertThat(tool.run(System.out, System.err, "cf0", jar.toString(), "-C", code.toString(), "dev"))
                    .isZero();
        } else {
            copy(code, jar);
        }
    }

    private static void copy(Path from, Path to) {
        try {
            Files.createDirectories(to.getParent());
            Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
