package mpi;

import static java.util.Objects.requireNonNull;

import dev.ringway.AsyncCollectives;
import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mpi.Partition.Staged;
import org.jspecify.annotations.Nullable;

/**
 * Implements the collectives that move data without combining it. Each is one call of Ringway's, in its blocking or its
 * async form. MPI forbids a send buffer to overlap a receive buffer, but programs for MPJ Express often give one array
 * as both, so one of them is then copied.
 */
record DataMovement(Communicator communicator, boolean blocking) {
    Request barrier() {
        return communicator.collective(blocking, dev.ringway.Group::barrier, AsyncCollectives::barrier, Staged.NOTHING);
    }

    Request broadcast(Region data, int root) {
        boolean isRoot = communicator.isRoot(root);
        if (!(data instanceof MemoryRegion memory)) {
            return ofUnknownSize(group -> {
                byte[] packed = group.broadcastBytes(isRoot ? data.pack() : null, root);
                if (!isRoot) {
                    data.unpack(packed);
                }
            });
        }
        Staged staged = isRoot ? new Staged(memory.input(), null, Staged.NOTHING) : Staged.output(memory, false);
        return communicator.collective(
                blocking,
                group -> group.broadcast(staged.buffer(), root),
                async -> async.broadcast(staged.buffer(), root),
                staged.unpack());
    }

    /** Gathers. Only the root has {@code out}. */
    Request gather(Region in, @Nullable Partition out, boolean even, int root) {
        if (!(in instanceof MemoryRegion memory)) {
            return ofUnknownSize(group -> unpack(group.gatherBytes(in.pack(), root), out));
        }
        Staged staged = out == null ? null : requireMemory(out).stage(true, false);
        Buffer from = out != null && out.overlaps(memory) ? in.copy() : in.input();
        Buffer to = staged == null ? null : staged.buffer();
        Blocks blocks = staged == null ? null : staged.blocks();
        return communicator.collective(
                blocking,
                even ? group -> group.gather(from, to, root) : group -> group.gather(from, to, blocks, root),
                async -> even ? async.gather(from, to, root) : async.gather(from, to, blocks, root),
                staged == null ? Staged.NOTHING : staged.unpack());
    }

    /** Gathers into the root's blocks, of which its own is filled. Any other rank sends its first block. */
    Request gatherInPlace(Partition blocks, int root) {
        return communicator.isRoot(root)
                ? gather(blocks.block(root), blocks, blocks.isEven(), root)
                : gather(blocks.block(0), null, blocks.isEven(), root);
    }

    /** Scatters the root's blocks, of which its own stays. Any other rank receives in its first block. */
    Request scatterInPlace(Partition blocks, int root) {
        return communicator.isRoot(root)
                ? scatter(blocks, null, blocks.isEven(), root)
                : scatter(null, blocks.block(0), blocks.isEven(), root);
    }

    Request allGatherInPlace(Partition blocks) {
        return allGather(blocks.block(communicator.rank), blocks);
    }

    /** Scatters. Only the root has {@code in}, and it lacks {@code out} if its own block is to stay where it is. */
    Request scatter(@Nullable Partition in, @Nullable Region out, boolean even, int root) {
        Region own = out != null ? out : requireNonNull(in).block(root);
        if (!(own instanceof MemoryRegion memory)) {
            return ofUnknownSize(group -> {
                byte[] packed = group.scatterBytes(in == null ? null : pack(in), root);
                if (out != null) {
                    out.unpack(packed);
                }
            });
        }
        Staged source = in == null ? null : requireMemory(in).stage(false, false);
        Staged target = Staged.output(memory, in != null && (out == null || in.overlaps(memory)));
        Buffer from = source == null ? null : source.buffer();
        Blocks blocks = source == null ? null : source.blocks();
        Buffer to = target.buffer();
        return communicator.collective(
                blocking,
                even ? group -> group.scatter(from, to, root) : group -> group.scatter(from, blocks, to, root),
                async -> even ? async.scatter(from, to, root) : async.scatter(from, blocks, to, root),
                out == null ? Staged.NOTHING : target.unpack());
    }

    Request allGather(Region in, Partition out) {
        if (!(in instanceof MemoryRegion memory)) {
            return ofUnknownSize(group -> unpack(group.allGatherBytes(in.pack()), out));
        }
        Staged staged = requireMemory(out).stage(true, false);
        Buffer from = out.overlaps(memory) ? in.copy() : in.input();
        Buffer to = staged.buffer();
        Blocks blocks = staged.blocks();
        return communicator.collective(
                blocking,
                blocks == null ? group -> group.allGather(from, to) : group -> group.allGather(from, to, blocks),
                async -> blocks == null ? async.allGather(from, to) : async.allGather(from, to, blocks),
                staged.unpack());
    }

    Request allToAll(Partition in, Partition out) {
        if (!in.isMemory()) {
            return ofUnknownSize(group -> unpack(group.allToAllBytes(pack(in)), out));
        }
        Staged target = requireMemory(out).stage(true, false);
        Staged source = in.stage(false, in.overlaps(out));
        if (!in.isEven()) {
            return allToAll(source, target);
        }
        return communicator.collective(
                blocking,
                group -> group.allToAll(source.buffer(), target.buffer()),
                async -> async.allToAll(source.buffer(), target.buffer()),
                target.unpack());
    }

    /** Sends each rank a region of its own datatype. */
    Request allToAll(List<Region> in, List<Region> out) {
        int[] ranks = IntStream.range(0, communicator.size).toArray();
        return exchange(in, ranks, out, ranks);
    }

    private Request allToAll(Staged source, Staged target) {
        Blocks sent = requireNonNull(source.blocks());
        Blocks received = requireNonNull(target.blocks());
        return communicator.collective(
                blocking,
                group -> group.allToAll(source.buffer(), sent, target.buffer(), received),
                async -> async.allToAll(source.buffer(), sent, target.buffer(), received),
                target.unpack());
    }

    /** Sends each region of a list to its rank, and fills each of another. A rank's regions match in their order. */
    private Request exchange(List<Region> in, int[] destinations, List<Region> out, int[] sources) {
        return allToAll(byRank(in, destinations, false), byRank(out, sources, true));
    }

    private Staged byRank(List<Region> regions, int[] peers, boolean fills) {
        long[] sizes = new long[communicator.size];
        List<Region> sorted = new ArrayList<>();
        for (int i : IntStream.range(0, peers.length)
                .filter(i -> peers[i] != MPI.PROC_NULL)
                .boxed()
                .sorted(Comparator.comparingInt(i -> peers[i]))
                .toList()) {
            if (!(regions.get(i) instanceof MemoryRegion memory)) {
                throw new MPIException(MPI.ERR_TYPE, "allToAllw and the neighbour collectives do not take MPI.OBJECT");
            }
            sorted.add(memory);
            sizes[peers[i]] += memory.size();
        }
        return Partition.packed(sorted, DataType.INT8, Blocks.of(sizes), fills);
    }

    /** Sends a block to each neighbour in a topology, and receives one from each. */
    Request withNeighbors(Topology topology, IntFunction<Region> in, Partition out) {
        int[] destinations = topology.destinations(communicator.rank);
        int[] sources = topology.sources(communicator.rank);
        int[] order =
                IntStream.range(0, sources.length).map(topology::arrivalOrder).toArray();
        return exchange(
                IntStream.range(0, destinations.length).mapToObj(in).toList(),
                destinations,
                Arrays.stream(order).mapToObj(out::block).toList(),
                Arrays.stream(order).map(i -> sources[i]).toArray());
    }

    /** Makes a collective on objects. Ringway has no async form for bytes whose length the receiver does not know. */
    Request ofUnknownSize(Consumer<dev.ringway.Group> call) {
        if (!blocking) {
            throw new MPIException(MPI.ERR_TYPE, "a collective on MPI.OBJECT must be a blocking one");
        }
        try {
            call.accept(communicator.group);
            return MPI.REQUEST_NULL;
        } catch (CollectiveException | IllegalStateException | IllegalArgumentException e) {
            throw MPIException.of(e);
        }
    }

    private static Partition requireMemory(Partition partition) {
        if (!partition.isMemory()) {
            throw mixesObjects();
        }
        return partition;
    }

    private static MPIException mixesObjects() {
        return new MPIException(
                MPI.ERR_TYPE, "a collective must use MPI.OBJECT for both of its buffers, or for neither");
    }

    private static List<byte[]> pack(Partition partition) {
        return partition.all().stream().map(Region::pack).toList();
    }

    private static void unpack(List<byte[]> parts, @Nullable Partition partition) {
        if (partition != null && partition.isMemory()) {
            throw mixesObjects();
        }
        for (int i = 0; partition != null && i < parts.size(); i++) {
            partition.block(i).unpack(parts.get(i));
        }
    }
}
