package dev.ringway.gpu;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.StreamCollectives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** One rank's group, stream and buffers for one scenario. */
final class TestGroups implements AutoCloseable {
    final Group group;
    final Device device;
    final GpuStream stream;
    final int rank;
    final int size;

    private final List<GpuBuffer> buffers = new ArrayList<>();

    TestGroups(Group group) {
        this.group = group;
        this.device = Device.of(group);
        this.stream = device.newStream();
        this.rank = group.rank();
        this.size = group.size();
    }

    StreamCollectives ordered() {
        return group.on(stream);
    }

    GpuBuffer copyOf(Buffer host) {
        buffers.add(device.copyOf(host));
        return buffers.getLast();
    }

    GpuBuffer ints(int count, IntUnaryOperator element) {
        return copyOf(Buffer.of(array(count, element)));
    }

    static int[] array(int count, IntUnaryOperator element) {
        return IntStream.range(0, count).map(element).toArray();
    }

    /** Returns the sum over the ranks of some function. */
    int sum(IntUnaryOperator ofRank) {
        return IntStream.range(0, size).map(ofRank).sum();
    }

    /** Waits for the stream, and checks every element. */
    void expect(GpuBuffer buffer, IntUnaryOperator element) {
        stream.synchronize();
        int[] actual = new int[(int) buffer.count()];
        buffer.copyTo(Buffer.of(actual));
        int wrong = Arrays.mismatch(actual, array(actual.length, element));
        if (wrong >= 0) {
            throw new AssertionError("on rank " + rank + ", element " + wrong + " is " + actual[wrong] + ", not "
                    + element.applyAsInt(wrong));
        }
    }

    @Override
    public void close() {
        buffers.forEach(GpuBuffer::close);
        stream.close();
    }
}
