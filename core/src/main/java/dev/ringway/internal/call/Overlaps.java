package dev.ringway.internal.call;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.DeviceBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds buffers that share memory. */
final class Overlaps {
    private Overlaps() {}

    static boolean between(Buffer a, Buffer b) {
        if (a instanceof HostBuffer first) {
            return b instanceof HostBuffer second && first.overlaps(second);
        }
        return b instanceof DeviceBuffer && Math.max(startOf(a), startOf(b)) < Math.min(endOf(a), endOf(b));
    }

    /** Returns the address of a buffer's first byte, or its offset in its array. */
    static long startOf(Buffer buffer) {
        return buffer instanceof HostBuffer host ? host.address() : ((DeviceBuffer) buffer).address();
    }

    private static long endOf(Buffer buffer) {
        return startOf(buffer) + buffer.count() * buffer.type().byteSize();
    }

    /** Returns the indices of two buffers in a list that overlap, or null. It takes n log n steps at most. */
    static int @Nullable [] within(Buffer[] buffers) {
        if (areDistinctArrays(buffers)) {
            return null;
        }
        // Each array, all native memory and the GPU are separate address spaces.
        IdentityHashMap<Object, List<Integer>> spaces = new IdentityHashMap<>();
        for (int i = 0; i < buffers.length; i++) {
            if (buffers[i].count() > 0) {
                spaces.computeIfAbsent(spaceOf(buffers[i]), _ -> new ArrayList<>())
                        .add(i);
            }
        }
        for (List<Integer> indices : spaces.values()) {
            indices.sort(Comparator.comparingLong(i -> startOf(buffers[i])));
            for (int k = 1; k < indices.size(); k++) {
                int first = indices.get(k - 1);
                int second = indices.get(k);
                if (between(buffers[first], buffers[second])) {
                    return new int[] {Math.min(first, second), Math.max(first, second)};
                }
            }
        }
        return null;
    }

    /** Recognises the usual list without sorting it. */
    private static boolean areDistinctArrays(Buffer[] buffers) {
        // This is a set of the arrays' identity hashes, in which 0 marks a free slot. Two arrays with one hash only
        // cost the sorting.
        int[] hashes = new int[4 * Integer.highestOneBit(buffers.length | 1)];
        for (Buffer buffer : buffers) {
            if (!(buffer instanceof HostBuffer host) || host.array() == null) {
                return false;
            }
            int hash = System.identityHashCode(host.array()) | Integer.MIN_VALUE;
            int slot = hash & (hashes.length - 1);
            for (; hashes[slot] != 0; slot = (slot + 1) & (hashes.length - 1)) {
                if (hashes[slot] == hash) {
                    return false;
                }
            }
            hashes[slot] = hash;
        }
        return true;
    }

    private static Object spaceOf(Buffer buffer) {
        if (!(buffer instanceof HostBuffer host)) {
            return DeviceBuffer.class;
        }
        // A read-only heap segment does not reveal its array, but then it is never written either.
        return host.isNative() ? HostBuffer.class : requireNonNullElse(host.array(), host);
    }
}
