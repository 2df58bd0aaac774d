import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.Status;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * A task farm that outlives its workers: {@code ringway run -n 4 --keep-going=rank0 examples/TaskFarm.java}.
 *
 * <p>Rank 0 hands out ranges of numbers, and the others count the primes in them. The last worker dies with a task in
 * hand. The survivors shrink the group, and rank 0 hands out every task that has no result yet.
 */
public class TaskFarm {
    private static final int TASKS = 40;

    private static final int STOP = -1;

    private final Map<Integer, Long> results = new HashMap<>();

    void main() {
        Group group = Group.join();
        boolean doomed = group.size() > 2 && group.rank() == group.size() - 1;
        boolean isMaster = group.rank() == 0;
        while (true) {
            try (Group current = group) {
                try {
                    if (isMaster) {
                        master(current);
                    } else if (current.rank() > 0) {
                        work(current, doomed);
                    }
                    return;
                } catch (CollectiveException e) {
                    if (e.reason() != CollectiveException.Reason.PEER_LOST) {
                        throw e;
                    }
                    group = current.shrink();
                }
            }
        }
    }

    private void master(Group group) {
        Queue<Integer> open = new ArrayDeque<>(IntStream.range(0, TASKS)
                .filter(task -> !results.containsKey(task))
                .boxed()
                .toList());
        for (int worker = 1; worker < group.size(); worker++) {
            handOut(group, open, worker);
        }
        while (results.size() < TASKS && group.size() > 1) {
            long[] count = new long[1];
            Status from = group.receive(Buffer.of(count), Group.ANY_SOURCE, Group.ANY_TAG);
            results.put(from.tag(), count[0]);
            handOut(group, open, from.source());
        }
        open.forEach(task -> results.put(task, countPrimes(task)));
        for (int worker = 1; worker < group.size(); worker++) {
            group.send(Buffer.of(new int[] {STOP}), worker, 0);
        }
        IO.println(results.values().stream().mapToLong(Long::longValue).sum() + " primes, with " + (group.size() - 1)
                + " workers left");
    }

    private static void handOut(Group group, Queue<Integer> open, int worker) {
        if (!open.isEmpty()) {
            group.send(Buffer.of(new int[] {open.remove()}), worker, 0);
        }
    }

    private static void work(Group group, boolean doomed) {
        int[] task = new int[1];
        for (group.receive(Buffer.of(task), 0, 0); task[0] != STOP; group.receive(Buffer.of(task), 0, 0)) {
            if (doomed) {
                Runtime.getRuntime().halt(9);
            }
            group.send(Buffer.of(new long[] {countPrimes(task[0])}), 0, task[0]);
        }
    }

    private static long countPrimes(int task) {
        return IntStream.range(Math.max(2, 2500 * task), 2500 * (task + 1))
                .filter(n -> IntStream.rangeClosed(2, (int) Math.sqrt(n)).allMatch(divisor -> n % divisor != 0))
                .count();
    }
}
