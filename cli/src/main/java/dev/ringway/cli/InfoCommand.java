package dev.ringway.cli;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.cli.program.Installation;
import dev.ringway.internal.bootstrap.SettingsCheck;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.spi.InfoProvider;
import dev.ringway.internal.support.Variables;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Implements {@code ringway info}. */
@Command(name = "info", description = "Shows what is usable here, and for the rest why not and how to get it.")
final class InfoCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        Variables variables = new Variables(System.getenv());
        Path shmFolder = Path.of(requireNonNullElse(variables.get("RINGWAY_SHM_DIR"), "/dev/shm"));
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
            try {
                component.describe(variables).forEach(InfoCommand::row);
            } catch (IllegalArgumentException e) {
                row("error", String.valueOf(e.getMessage()));
            }
        }
        SettingsCheck check = new SettingsCheck(System.getenv());
        if (!check.placement().isEmpty()) {
            row("launcher", check.placement());
        }
        check.warnings().forEach(warning -> row("warning", warning));
        check.errors().forEach(error -> row("error", "a join would fail: " + error));
        return check.errors().isEmpty() ? 0 : CommandLine.ExitCode.USAGE;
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
