import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.Plan;
import dev.ringway.internal.engine.plan.PlanShape;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.spi.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * Simulates allreduce on clusters: {@code java -Xmx4g -cp "$(./ringway classpath)" bench/Scale.java}.
 *
 * <p>It runs the plans that the engine would choose, for every rank and tile, on the links of the cost model. A message
 * keeps its sender busy for the link's cost per message, then its link for its bytes, and arrives a latency later. The
 * ranks of a host share one network link in each direction. Arithmetic is free, in the bound too.
 *
 * <p>The bound adds the two known ones. News needs a message delay for each doubling, of hosts and of ranks on a host.
 * And each of h hosts must send 2 (h - 1) / h of the buffer, as must each of n ranks 2 (n - 1) / n.
 */
public class Scale {
    private static final CostModel.Link WITHIN = CostModel.Link.SHARED_MEMORY;
    private static final CostModel.Link BETWEEN = CostModel.Link.NETWORK;
    private static final long[] SIZES = {8, 1 << 10, 1 << 14, 1 << 18, 1 << 22, 1 << 26};

    /** The memory of a lane at each end: two rings or two socket buffers. */
    private static final long SHM_LANE_BYTES = 266 << 10;

    private static final long TCP_LANE_BYTES = 256 << 10;

    public static void main(String[] arguments) {
        System.out.println("| ranks | on a host | 8 B | 1 KiB | 16 KiB | 256 KiB | 4 MiB | 64 MiB | lanes | MiB |");
        System.out.println("|---:".repeat(10) + "|");
        for (int perHost : new int[] {1, 8}) {
            for (int ranks : new int[] {8, 24, 64, 200, 512, 1000, 4096}) {
                Topology topology = new Topology(IntStream.range(0, ranks)
                        .map(rank -> rank / perHost)
                        .boxed()
                        .toList());
                AlgorithmSelector chooser =
                        new AlgorithmSelector(new CostModel(topology, WITHIN, BETWEEN), new AlgorithmRules(""));
                StringBuilder row = new StringBuilder("| %d | %d |".formatted(ranks, perHost));
                int lanes = 0;
                double mebibytes = 0;
                for (long bytes : SIZES) {
                    Algorithm algorithm = chooser.choose(Operation.ALL_REDUCE, bytes, false, false);
                    Run run = new Run(algorithm, chooser.costs(), perHost, bytes);
                    row.append(" %.2f |".formatted(run.microseconds() / bound(ranks, perHost, bytes)));
                    lanes = Math.max(lanes, run.maxLanes);
                    mebibytes = Math.max(mebibytes, run.maxBytes / 1048576.0);
                }
                System.out.println(row + " %d | %.1f |".formatted(lanes, mebibytes));
            }
        }
    }

    private static double bound(int ranks, int perHost, long bytes) {
        int hosts = ranks / perHost;
        double delay = log2(hosts) * (BETWEEN.latency() + BETWEEN.perMessage())
                + (log2(ranks) - log2(hosts)) * (WITHIN.latency() + WITHIN.perMessage());
        return delay
                + 2.0
                        * bytes
                        * Math.max((hosts - 1.0) / hosts * BETWEEN.perByte(), (ranks - 1.0) / ranks * WITHIN.perByte());
    }

    private static int log2(int count) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(count - 1);
    }

    /** One call on all ranks. */
    private static final class Run {
        private final List<Rank> ranks = new ArrayList<>();
        private final PriorityQueue<Rank> ready = new PriorityQueue<>(Comparator.comparingDouble(rank -> rank.now));
        private final int perHost;
        private final int blocks;
        private final long elements;
        private final long tileElements;
        private final double[] uplinkFreeAt;
        private final double[] downlinkFreeAt;
        int maxLanes;
        long maxBytes;

        private static final class Rank {
            int number;
            Plan plan;
            final Map<Integer, ArrayDeque<Double>> arrivals = new HashMap<>();
            long round;
            int nextStep;
            boolean waits;
            double now;
        }

        Run(Algorithm algorithm, CostModel costs, int perHost, long bytes) {
            Topology topology = costs.topology();
            this.perHost = perHost;
            this.blocks = algorithm.blocks(topology);
            this.elements = bytes / Float.BYTES;
            long blockBytes = costs.blockBytes(algorithm.scratchSlots(topology));
            this.tileElements = blockBytes / Float.BYTES * blocks;
            this.uplinkFreeAt = new double[topology.hosts().size()];
            this.downlinkFreeAt = new double[topology.hosts().size()];
            for (int number = 0; number < topology.size(); number++) {
                Rank rank = new Rank();
                rank.number = number;
                rank.plan = algorithm.plan(new PlanShape(Operation.ALL_REDUCE, 0, false, false), topology, number);
                ranks.add(rank);
                measure(rank, Math.min(bytes, blockBytes));
            }
        }

        private void measure(Rank rank, long blockBytes) {
            int[] peers = IntStream.range(0, rank.plan.rounds())
                    .boxed()
                    .flatMap(round -> List.of(rank.plan.round(round)).stream())
                    .mapToInt(Step::peer)
                    .filter(peer -> peer != rank.number)
                    .distinct()
                    .toArray();
            long laneBytes = IntStream.of(peers)
                    .mapToLong(peer -> peer / perHost == rank.number / perHost ? SHM_LANE_BYTES : TCP_LANE_BYTES)
                    .sum();
            maxLanes = Math.max(maxLanes, peers.length);
            maxBytes = Math.max(maxBytes, laneBytes + rank.plan.scratchSlots() * blockBytes);
        }

        double microseconds() {
            ready.addAll(ranks);
            while (!ready.isEmpty()) {
                step(ready.remove());
            }
            return ranks.stream().mapToDouble(rank -> rank.now).max().orElseThrow();
        }

        private void step(Rank rank) {
            long start = rank.round / rank.plan.rounds() * tileElements;
            if (start >= elements) {
                return;
            }
            List<Step> steps = List.of(rank.plan.round((int) (rank.round % rank.plan.rounds())));
            // One send at a time, so that links are claimed in the order of the clock.
            while (rank.nextStep < steps.size()) {
                Step step = steps.get(rank.nextStep++);
                if (step.kind() == Step.Kind.SEND) {
                    send(
                            rank,
                            ranks.get(step.peer()),
                            bytesOf(step.source(), Math.min(tileElements, elements - start)));
                    ready.add(rank);
                    return;
                }
            }
            List<ArrayDeque<Double>> awaited = steps.stream()
                    .filter(Step::receives)
                    .map(step -> arrivals(rank, step.peer()))
                    .toList();
            rank.waits = awaited.stream().anyMatch(ArrayDeque::isEmpty);
            if (!rank.waits) {
                awaited.forEach(queue -> rank.now = Math.max(rank.now, queue.remove()));
                rank.round++;
                rank.nextStep = 0;
                ready.add(rank);
            }
        }

        /** Cuts a tile as the executor does, into blocks of whole cache lines. */
        private long bytesOf(Span span, long tile) {
            long stride = blocks == 1 ? tile : (Math.ceilDiv(tile, blocks) + 15) & -16;
            return Float.BYTES
                    * IntStream.range(0, span.count())
                            .mapToLong(k -> Math.clamp(tile - (span.block() + k) % blocks * stride, 0, stride))
                            .sum();
        }

        private void send(Rank from, Rank to, long bytes) {
            int source = from.number / perHost;
            int target = to.number / perHost;
            CostModel.Link link = source == target ? WITHIN : BETWEEN;
            from.now += link.perMessage();
            if (source != target) {
                from.now = Math.max(from.now, Math.max(uplinkFreeAt[source], downlinkFreeAt[target]));
            }
            from.now += bytes * link.perByte();
            if (source != target) {
                uplinkFreeAt[source] = from.now;
                downlinkFreeAt[target] = from.now;
            }
            arrivals(to, from.number).add(from.now + link.latency());
            if (to.waits) {
                to.waits = false;
                ready.add(to);
            }
        }

        private static ArrayDeque<Double> arrivals(Rank rank, int from) {
            return rank.arrivals.computeIfAbsent(from, _ -> new ArrayDeque<>());
        }
    }
}
