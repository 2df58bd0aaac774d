package dev.ringway.cli.program;

import java.io.File;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the command line and the environment of a rank's JVM. The user's own options override each default. */
public final class RankJvm {
    /** The JVM takes options from these. {@code bin/ringway} hides each from the launcher's JVM behind a prefix. */
    private static final List<String> OPTION_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final String HIDING_PREFIX = "_RINGWAY_";

    /**
     * The JVM's own limit for one heap, and Ringway's for the heaps of a host's ranks together, in percent of the
     * memory.
     */
    private static final double HEAP_PERCENT = 25;

    private static final double ALL_HEAPS_PERCENT = 75;

    private final Program program;
    private final Map<String, String> environment = new HashMap<>(System.getenv());
    private final String usersOptions;

    /** Takes a program that has been {@linkplain Program#prepare prepared}. */
    public RankJvm(Program program) {
        this.program = program;
        List<String> options = new ArrayList<>(program.jvmOptions());
        for (String variable : OPTION_VARIABLES) {
            String hidden = environment.remove(HIDING_PREFIX + variable);
            if (hidden != null) {
                environment.put(variable, hidden);
            }
            options.add(environment.getOrDefault(variable, ""));
        }
        this.usersOptions = String.join(" ", options);
    }

    /** Returns a builder of the process of one among the ranks on this host. */
    public ProcessBuilder builder(int localRank, int localRanks) {
        // Without performance data, a JVM that is killed leaves no file behind.
        List<String> command = new ArrayList<>(List.of(Installation.java()));
        addUnless(command, List.of("UsePerfData"), "-XX:-UsePerfData");
        command.addAll(Installation.FLAGS);
        // Huge pages make long arrays quicker to touch and to copy. Where the kernel has none, the JVM would warn.
        addUnless(command, List.of("HugePages", "LargePage"), "-XX:+UseTransparentHugePages", "-Xlog:pagesize=off");
        String archive = System.getProperty("ringway.archive");
        if (archive != null) {
            addUnless(
                    command,
                    List.of("-Xshare", "AOT", "SharedArchive", "SharedClass", "ArchiveClasses"),
                    "-XX:SharedArchiveFile=" + archive,
                    "-Xlog:cds=off,aot=off");
        }
        if (localRanks > 1) {
            int cpus = Runtime.getRuntime().availableProcessors();
            int share = cpus / localRanks + (localRank < cpus % localRanks ? 1 : 0);
            addUnless(command, List.of("ActiveProcessorCount"), "-XX:ActiveProcessorCount=" + Math.max(1, share));
        }
        if (localRanks * HEAP_PERCENT > ALL_HEAPS_PERCENT) {
            String percent = BigDecimal.valueOf(ALL_HEAPS_PERCENT / localRanks).toPlainString();
            addUnless(command, List.of("-Xmx", "MaxHeapSize", "MaxRAM"), "-XX:MaxRAMPercentage=" + percent);
        }
        command.addAll(program.jvmOptions());
        command.addAll(List.of("-cp", String.join(File.pathSeparator, program.classPath())));
        command.addAll(program.main());
        command.addAll(program.arguments());
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().retainAll(environment.keySet());
        OPTION_VARIABLES.stream()
                .filter(environment::containsKey)
                .forEach(variable -> builder.environment().put(variable, environment.get(variable)));
        return builder;
    }

    private void addUnless(List<String> command, List<String> mentions, String... defaults) {
        if (mentions.stream().noneMatch(usersOptions::contains)) {
            command.addAll(List.of(defaults));
        }
    }
}
