package dev.ringway.cli.program;

import static java.util.Objects.requireNonNullElseGet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.zip.ZipException;

/** Runs a jar as {@code java -jar} does, which would ignore a class path that has Ringway on it. */
final class ExecutableJar {
    /** The attributes that the JVM obeys only in the jar that it is started with. */
    private static final List<String> LAUNCH_ATTRIBUTES =
            List.of("Add-Opens", "Add-Exports", "Launcher-Agent-Class", "SplashScreen-Image");

    private ExecutableJar() {}

    /**
     * Names the jar's main class, if that is all there is to obey. Otherwise it writes a jar that has only a copy of
     * the manifest, and the class path in it. That takes longer to start, because the archive of Ringway's classes does
     * not serve it.
     */
    static Program prepare(Program program, Path folder) throws IOException {
        String jar = program.main().getLast();
        Manifest manifest = manifestOf(jar);
        Attributes attributes = manifest.getMainAttributes();
        String main = attributes.getValue(Attributes.Name.MAIN_CLASS);
        if (main == null) {
            throw new IllegalArgumentException(
                    jar + " has no Main-Class in its manifest; use -cp " + jar + " and name the class");
        }
        if (LAUNCH_ATTRIBUTES.stream().map(attributes::getValue).allMatch(Objects::isNull)) {
            return program.withMain(main.strip());
        }
        attributes.putIfAbsent(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.put(
                Attributes.Name.CLASS_PATH,
                program.classPath().stream()
                        .map(entry -> Path.of(entry).toUri().toASCIIString())
                        .collect(Collectors.joining(" ")));
        Path wrapper = Program.createPrivate(folder).resolve(Path.of(jar).getFileName());
        new JarOutputStream(Files.newOutputStream(wrapper), manifest).close();
        return program.withMain("-jar", wrapper.toString());
    }

    private static Manifest manifestOf(String jar) throws IOException {
        try (JarFile file = new JarFile(jar)) {
            return requireNonNullElseGet(file.getManifest(), Manifest::new);
        } catch (ZipException e) {
            throw new IllegalArgumentException(jar + " is not a jar: " + e.getMessage(), e);
        }
    }
}
