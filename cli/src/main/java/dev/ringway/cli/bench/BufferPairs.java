package dev.ringway.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * The inputs and outputs that the calls of one size take turns on, so that a call does not find the last one's data in
 * the cache.
 */
final class BufferPairs implements AutoCloseable {
    final Buffer[] inputs;
    final Buffer[] outputs;
    private final Group group;
    private final Workload workload;
    private final long count;
    private final List<MemoryKind.Owned> ownedInputs = new ArrayList<>();
    private final List<MemoryKind.Owned> ownedOutputs = new ArrayList<>();

    BufferPairs(Group group, MemoryKind memory, Workload workload, long count, int pairs) {
        this.group = group;
        this.workload = workload;
        this.count = count;
        for (int pair = 0; pair < pairs; pair++) {
            MemoryKind.Owned in = memory.allocate(group, DataType.FLOAT32, workload.inCount(count, group.size()));
            ownedInputs.add(in);
            ownedOutputs.add(memory.allocate(group, DataType.FLOAT32, workload.outCount(count, group.size())));
            MemorySegment values = in.load();
            for (long i = 0; i < in.buffer().count(); i++) {
                values.setAtIndex(JAVA_FLOAT, i, Workload.input(group.rank(), i));
            }
            in.store(values);
        }
        this.inputs = ownedInputs.stream().map(MemoryKind.Owned::buffer).toArray(Buffer[]::new);
        this.outputs = ownedOutputs.stream().map(MemoryKind.Owned::buffer).toArray(Buffer[]::new);
    }

    void clearOutputs() {
        ownedOutputs.forEach(out -> out.store(out.load().fill((byte) 0)));
    }

    /** Counts the elements of the outputs that differ from what the workload must give. */
    long countWrong() {
        long wrong = 0;
        for (MemoryKind.Owned out : ownedOutputs) {
            MemorySegment values = out.load();
            for (long i = 0; i < out.buffer().count(); i++) {
                wrong += values.getAtIndex(JAVA_FLOAT, i) == workload.expected(group.rank(), group.size(), count, i)
                        ? 0
                        : 1;
            }
        }
        return wrong;
    }

    @Override
    public void close() {
        ownedInputs.forEach(MemoryKind.Owned::close);
        ownedOutputs.forEach(MemoryKind.Owned::close);
    }
}
