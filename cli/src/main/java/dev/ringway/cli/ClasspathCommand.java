package dev.ringway.cli;

import dev.ringway.cli.program.Installation;
import java.io.File;
import picocli.CommandLine.Command;

/** Implements {@code ringway classpath}. */
@Command(name = "classpath", description = "Prints the class path to compile and run against.")
final class ClasspathCommand implements Runnable {
    @Override
    public void run() {
        System.out.println(String.join(File.pathSeparator, Installation.libraries()));
    }
}
