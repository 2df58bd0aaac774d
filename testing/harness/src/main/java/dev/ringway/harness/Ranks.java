package dev.ringway.harness;

import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.tls.Tls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The ranks of a job on loopback, as processes that nothing supervises. */
public final class Ranks implements AutoCloseable {
    private final String token = Credentials.newToken();
    private final StoreServer store;
    private final List<Child> children = new ArrayList<>();

    /** Starts a command for each rank, with some more variables. */
    public Ranks(int size, IntFunction<List<String>> command, IntFunction<Map<String, String>> variables) {
        try {
            Tls tls = Tls.of(new Variables(variables.apply(0)));
            store = new StoreServer(
                    InetAddress.getLoopbackAddress(), 0, new Credentials(Credentials.ANY_JOB, token, tls), false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (int rank = 0; rank < size; rank++) {
            Map<String, String> own =
                    new HashMap<>(Map.of("RANK", Integer.toString(rank), "WORLD_SIZE", Integer.toString(size)));
            own.putAll(variables.apply(rank));
            children.add(start(command.apply(rank), own));
        }
    }

    private Child start(List<String> command, Map<String, String> variables) {
        Map<String, String> environment = new HashMap<>(Map.of(
                "MASTER_ADDR",
                "127.0.0.1",
                "MASTER_PORT",
                Integer.toString(store.address().getPort()),
                "RINGWAY_TOKEN",
                token,
                "RINGWAY_TIMEOUT",
                "2m"));
        environment.putAll(variables);
        return new Child(command, environment);
    }

    /** Starts a late rank, which the caller has to close. */
    public Child startLate(List<String> command, Map<String, String> variables) {
        Map<String, String> own = new HashMap<>(variables);
        own.put("RINGWAY_LATE", "true");
        return start(command, own);
    }

    /** Starts a class on each rank. Only the quick compiler runs, which halves what a short test costs. */
    public static Ranks start(int size, Map<String, String> variables, Class<?> main, String... arguments) {
        return new Ranks(size, _ -> Child.java(List.of("-XX:TieredStopAtLevel=1"), main, arguments), _ -> variables);
    }

    /** Runs a class on each rank, all of which have to succeed, and returns their outputs. */
    public static List<String> run(int size, Map<String, String> variables, Class<?> main, String... arguments) {
        try (Ranks ranks = start(size, variables, main, arguments)) {
            return ranks.finish();
        }
    }

    public Child get(int rank) {
        return children.get(rank);
    }

    /** Waits until every rank has written a line that contains a text. */
    public void awaitLine(String text) {
        children.forEach(child -> child.awaitLine(text));
    }

    /** Waits for all ranks, which have to succeed, and returns their outputs. */
    public List<String> finish() {
        if (children.stream().filter(child -> child.awaitExit() != 0).count() > 0) {
            throw new AssertionError(IntStream.range(0, children.size())
                    .mapToObj(rank -> "rank " + rank + " exited with status "
                            + get(rank).awaitExit() + " after:\n" + get(rank).output())
                    .collect(Collectors.joining("\n")));
        }
        return children.stream().map(Child::output).toList();
    }

    @Override
    public void close() {
        children.forEach(Child::close);
        store.close();
    }
}
