package dev.ringway.cli;

import dev.ringway.cli.program.Installation;
import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.spi.InfoProvider;
import dev.ringway.internal.support.Variables;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.ServiceLoader;
import picocli.CommandLine.Command;

/** Implements {@code ringway info}. */
@Command(name = "info", description = "Shows what is usable here, and for the rest why not and how to get it.")
final class InfoCommand implements Runnable {
    @Override
    public void run() {
        Path shmFolder = new LauncherSupport(System.getenv()).shmFolder();
        System.out.println(new Commands.Version().getVersion()[0]);
        row(
                "java",
                Runtime.version() + " in " + System.getProperty("java.home") + ", "
                        + Runtime.getRuntime().availableProcessors() + " CPUs");
        row(
                "kernels",
                ModuleFinder.ofSystem().find("jdk.incubator.vector").isPresent()
                        ? "Vector API with the flags below, and scalar without"
                        : "scalar: this Java runtime has no Vector API");
        row(
                "flags",
                String.join(" ", Installation.FLAGS)
                        + "\n`ringway run` sets them; they make a JVM that you start yourself faster");
        row("engine", "usable: pure Java");
        row("shm", sharedMemory(shmFolder));
        row("tcp", "usable");
        for (InfoProvider component : ServiceLoader.load(InfoProvider.class)) {
            component.describe(new Variables(System.getenv())).forEach(InfoCommand::row);
        }
    }

    private static String sharedMemory(Path folder) {
        try (SharedFile _ = SharedFile.create(folder, 4096)) {
            return "usable: " + folder + " has " + (folder.toFile().getUsableSpace() >> 20) + " MiB free";
        } catch (IOException | UnsupportedOperationException e) {
            return "not usable: " + e + "\nset RINGWAY_SHM_DIR to a tmpfs; until then ranks use TCP";
        }
    }

    private static void row(String name, String text) {
        System.out.printf("%-10s%s%n", name, text.replace("\n", "\n" + " ".repeat(10)));
    }
}
