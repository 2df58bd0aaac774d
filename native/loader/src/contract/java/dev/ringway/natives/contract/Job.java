package dev.ringway.natives.contract;

import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The processes of a running job: a launcher, or one for each rank. */
public record Job(int size, List<Child> children, Runnable ending) implements AutoCloseable {
    /**
     * Keeps every library's traffic in shared memory, and turns on the crash reporter that conda-forge's UCX has off.
     */
    public static final Map<String, String> LOCAL = Map.of(
            "UCX_TLS", "sm,self",
            "UCX_HANDLE_ERRORS", "bt",
            "FI_PROVIDER", "shm",
            "OMPI_MCA_pml", "ob1",
            "OMPI_MCA_btl", "self,sm",
            "OMPI_ALLOW_RUN_AS_ROOT", "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1",
            "RINGWAY_TIMEOUT", "2m");

    /** Starts a launcher such as {@code mpiexec}. */
    public static Job under(List<String> launcher, int size, List<String> command, Map<String, String> variables) {
        Child child = new Child(
                Stream.of(launcher, List.of("-n", Integer.toString(size)), command)
                        .flatMap(List::stream)
                        .toList(),
                variables);
        return new Job(size, List.of(child), child::close);
    }

    /** Starts ranks that nothing supervises. */
    public static Job bare(int size, List<String> command, Map<String, String> variables) {
        Ranks ranks = new Ranks(size, _ -> command, _ -> variables);
        return new Job(size, IntStream.range(0, size).mapToObj(ranks::get).toList(), ranks::close);
    }

    /** Returns the union of some variables, where the later win. */
    @SafeVarargs
    public static Map<String, String> merge(Map<String, String>... all) {
        Map<String, String> merged = new HashMap<>();
        for (Map<String, String> some : all) {
            merged.putAll(some);
        }
        return merged;
    }

    /** Waits for what a rank {@linkplain ContractRanks#report reports} on a topic. */
    public String report(int rank, String topic) {
        String heading = ContractRanks.heading(rank, topic);
        String line = children.get(rank % children.size()).awaitLine(heading);
        return line.substring(line.indexOf(heading) + heading.length());
    }

    public List<String> reports(String topic) {
        return IntStream.range(0, size).mapToObj(rank -> report(rank, topic)).toList();
    }

    /** Waits for the end, which has to be good, and returns all output. */
    public String finish() {
        return children.stream().map(Child::finish).collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        ending.run();
    }
}
