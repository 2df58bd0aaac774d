package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;

/** The buffers of receives that start and end as one request. It can be filled again once they have started. */
public final class ReceiveGroup {
    public static final int MAX_SIZE = 8;

    final long[] addresses = new long[MAX_SIZE];
    final long[] capacities = new long[MAX_SIZE];
    final Region[] regions = new Region[MAX_SIZE];
    final int[] tags = new int[MAX_SIZE];
    int size;

    /** Sets the number of buffers, each of which then has to be {@link #set}. */
    public ReceiveGroup resize(int buffers) {
        if (buffers < 1 || buffers > MAX_SIZE) {
            throw new FabricException(Origin.CALLER, "a receive has 1 to " + MAX_SIZE + " buffers, not " + buffers);
        }
        size = buffers;
        return this;
    }

    public ReceiveGroup set(int index, long address, long capacity, Region region, int tag) {
        addresses[index] = address;
        capacities[index] = capacity;
        regions[index] = region;
        tags[index] = tag;
        return this;
    }

    /** Returns how many of the buffers before one have its tag. */
    int rankInTag(int index) {
        int earlier = 0;
        for (int i = 0; i < index; i++) {
            earlier += tags[i] == tags[index] ? 1 : 0;
        }
        return earlier;
    }
}
