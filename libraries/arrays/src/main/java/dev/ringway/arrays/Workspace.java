package dev.ringway.arrays;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.Mark;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Processor;
import dev.ringway.arrays.internal.device.GpuProcessor;
import dev.ringway.arrays.internal.host.HostProcessor;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.GpuStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that share some arrays, and the CPU or GPU on which this rank keeps its part. It owns the arrays' memory,
 * which is outside the Java heap. A workspace and all that is made from it take one caller at a time.
 *
 * {@snippet :
 * try (Group world = Group.join(); Workspace workspace = Workspace.host(world)) {
 *     DistributedArray x = Layout.scattered(workspace, DataType.FLOAT64, 1000, 1000).zeros();
 *     x.fill(i -> Math.sin(i));
 *     double length = x.norm();
 * }
 * }
 */
public final class Workspace implements AutoCloseable {
    private final Processor processor;
    private final @Nullable Group group;
    private final @Nullable Workspace parent;
    private final int[] parentRanks;
    private final String name;
    private final Set<Allocation> allocations = new HashSet<>();
    private final List<Workspace> children = new ArrayList<>();
    private final ArrayDeque<GlobalSums> tallies = new ArrayDeque<>();
    private final Scratch scratch = new Scratch(this);
    private @Nullable Workspace local;
    private @Nullable Collectives collectives;
    private boolean closed;
    private long bytesHeld;
    private long peakBytes;

    private Workspace(Processor processor, Group group) {
        this(processor, group, null, new int[0], "");
    }

    private Workspace(
            Processor processor, @Nullable Group group, @Nullable Workspace parent, int[] parentRanks, String name) {
        this.processor = processor;
        this.group = group;
        this.parent = parent;
        this.parentRanks = parentRanks;
        this.name = name;
    }

    /**
     * {@return a workspace in host memory} Each rank computes on its calling thread.
     *
     * @param group the ranks, which closing the workspace leaves open
     */
    public static Workspace host(Group group) {
        return new Workspace(new HostProcessor(group.localSize() > 1), group);
    }

    /**
     * {@return a workspace on this rank's GPU, which is {@link Device#of(Group)}} Its work and its collectives are
     * queued on one stream, and a method waits for that only when it hands values to the host. Kernels are compiled on
     * first use.
     *
     * @param group the ranks, which closing the workspace leaves open
     * @throws GpuException if there is no usable GPU, saying what was tried
     */
    public static Workspace gpu(Group group) {
        return new Workspace(new GpuProcessor(Device.of(group)), group);
    }

    /**
     * {@return the stream of a GPU workspace} An operator of your own queues its kernels here. Do not close it.
     *
     * @throws IllegalStateException in a host workspace
     */
    public GpuStream stream() {
        if (processor instanceof GpuProcessor gpu) {
            return gpu.stream();
        }
        throw new IllegalStateException("a workspace on the host has no stream");
    }

    /** {@return this rank's number, from 0} */
    public int rank() {
        return group == null ? 0 : group.rank();
    }

    /** {@return the number of ranks} */
    public int size() {
        return group == null ? 1 : group.size();
    }

    /**
     * {@return a workspace of this rank alone, on the same CPU or GPU} Operators on it are the blocks of
     * {@link Operators#blockDiagonal} and its kin.
     */
    public Workspace local() {
        requireOpen();
        if (group == null) {
            return this;
        }
        if (local == null || local.closed) {
            local = adopt(new Workspace(processor, null, this, new int[] {rank()}, ", local"));
        }
        return local;
    }

    /**
     * {@return a workspace of the ranks that give the same color, in their present order} Collective. Its dot products
     * and norms span those ranks only; see also {@link DistributedArray#within}.
     *
     * @param color names this rank's sub-group
     */
    public Workspace split(int color) {
        requireOpen();
        if (group == null) {
            return adopt(new Workspace(processor, null, this, new int[1], name));
        }
        int[] colors = new int[size()];
        group.allGather(Buffer.of(new int[] {color}), Buffer.of(colors));
        int[] members =
                IntStream.range(0, size()).filter(rank -> colors[rank] == color).toArray();
        return adopt(
                new Workspace(processor, group.split(color, rank()), this, members, name + ", sub-group " + color));
    }

    private Workspace adopt(Workspace child) {
        children.add(child);
        return child;
    }

    /** Waits until the GPU has done all work so far. Only timings need it, and on the host it does nothing. */
    public void synchronize() {
        requireOpen();
        processor.synchronize();
    }

    /**
     * {@return a mark that begins now, for a profile to show} On a GPU it waits for the work so far at both of its
     * ends, so that it covers the work and not only the queuing.
     *
     * @param name what the profile calls it
     * @see Group#mark
     */
    public Mark mark(String name) {
        if (group == null) {
            return requireNonNull(parent).mark(name);
        }
        synchronize();
        Mark mark = group.mark(name);
        return () -> {
            try (mark) {
                if (!closed) {
                    processor.synchronize();
                }
            }
        };
    }

    /** {@return the bytes of all arrays on this rank now, with the temporary ones and those of sub-groups} */
    public long bytesHeld() {
        return bytesHeld;
    }

    /** {@return the most that {@link #bytesHeld} has been} */
    public long peakBytes() {
        return peakBytes;
    }

    /** Frees the temporary arrays that operators and solvers keep here between calls. */
    public void trim() {
        scratch.clear();
        children.forEach(Workspace::trim);
    }

    /** Frees every array of this workspace, and closes the workspaces made from it. Closing twice is harmless. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        List.copyOf(children).forEach(Workspace::close);
        List.copyOf(allocations).forEach(this::free);
        if (parent == null) {
            processor.close();
            return;
        }
        parent.children.remove(this);
        if (group != null) {
            group.close();
        }
    }

    @Override
    public String toString() {
        return size() + (size() == 1 ? " rank on " : " ranks on ") + processor + name;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the workspace has been closed");
        }
    }

    Processor processor() {
        return processor;
    }

    /** Returns the group, for host buffers. Only a workspace of several ranks is sure to have one. */
    Group group() {
        return requireNonNull(group);
    }

    /** Returns what each rank gives. Collective. */
    List<byte[]> fromEachRank(byte[] own) {
        return size() == 1 ? List.of(own) : group().allGatherBytes(own);
    }

    /** Returns the calls for the processor's own buffers. */
    Collectives collectives() {
        if (collectives == null) {
            collectives = processor.collectives(group());
        }
        return collectives;
    }

    /** Returns the numbers that the ranks have in the workspace that this one was made from. */
    int[] ranksIn(Workspace whole) {
        if (parent != whole) {
            throw new IllegalArgumentException("the workspace of " + this + " was not split from that of " + whole);
        }
        return parentRanks;
    }

    Allocation allocate(DataType type, long count) {
        requireOpen();
        return own(processor.allocate(type, count));
    }

    Allocation allocateOnHost(DataType type, long count) {
        requireOpen();
        return own(processor.allocateOnHost(type, count));
    }

    private Allocation own(Allocation allocation) {
        allocations.add(allocation);
        account(allocation.bytes());
        return allocation;
    }

    private void account(long bytes) {
        bytesHeld += bytes;
        peakBytes = Math.max(peakBytes, bytesHeld);
        if (parent != null) {
            parent.account(bytes);
        }
    }

    void free(Allocation allocation) {
        if (allocations.remove(allocation)) {
            account(-allocation.bytes());
        }
        allocation.free();
    }

    Scratch scratch() {
        return scratch;
    }

    /** Lends a tally for a measure, until it is closed. */
    GlobalSums sums(double p) {
        GlobalSums sums = tallies.isEmpty() ? new GlobalSums(this, tallies) : tallies.pop();
        sums.start(p);
        return sums;
    }
}
