package mpi;

import dev.ringway.DataType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the primitives of one item of a datatype lie, in bytes from the item's origin. However deeply the datatype
 * was nested, this is one flat list of runs, in the order in which they are sent. Immutable.
 */
final class TypeMap {
    /** A run takes about 50 bytes, so this many take 400 MB. */
    private static final int MAX_RUNS = 1 << 23;

    private static final int RUN_BYTES = 4 * Long.BYTES + 1;

    /** Equally long blocks of one primitive at equal distances. */
    record Run(Primitive primitive, long offset, long length, long blocks, long stride) {
        long size() {
            return length * blocks;
        }
    }

    final List<Run> runs;
    final long size;
    final long lowerBound;
    final long upperBound;
    final long trueLowerBound;
    final long trueUpperBound;

    /** The primitive of all runs, or null if they differ or there is none. */
    final @Nullable Primitive uniform;

    /** The type in which the packed form travels. */
    final DataType wireType;

    /** Whether one item is its own packed form. */
    private final boolean gapless;

    // A bound that a marker or a resizing has set passes to the types made from this one, whatever else they have.
    private final boolean lowerBoundSet;
    private final boolean upperBoundSet;

    private TypeMap(List<Run> runs, long lowerBound, long upperBound, boolean lowerBoundSet, boolean upperBoundSet) {
        this.runs = runs;
        this.lowerBound = lowerBound;
        this.upperBound = upperBound;
        this.lowerBoundSet = lowerBoundSet;
        this.upperBoundSet = upperBoundSet;
        long bytes = 0;
        long low = runs.isEmpty() ? 0 : runs.getFirst().offset;
        long high = low;
        boolean adjacent = true;
        Primitive common = runs.isEmpty() ? null : runs.getFirst().primitive;
        for (Run run : runs) {
            long last = run.offset + (run.blocks - 1) * run.stride;
            adjacent &= run.blocks == 1 && run.offset == high;
            common = run.primitive == common ? common : null;
            bytes = Math.addExact(bytes, Math.multiplyExact(run.length, run.blocks));
            low = Math.min(low, Math.min(run.offset, last));
            high = Math.max(high, Math.max(run.offset, last) + run.length);
        }
        this.size = bytes;
        this.trueLowerBound = low;
        this.trueUpperBound = high;
        this.gapless = adjacent;
        this.uniform = common;
        this.wireType = common == null ? DataType.INT8 : common.wireType;
    }

    static TypeMap of(Primitive primitive) {
        return new TypeMap(List.of(new Run(primitive, 0, primitive.size, 1, 0)), 0, primitive.size, false, false);
    }

    /** Returns the map of {@code MPI.LB} or {@code MPI.UB}. */
    static TypeMap marker(boolean lower) {
        return new TypeMap(List.of(), 0, 0, lower, !lower);
    }

    long extent() {
        return upperBound - lowerBound;
    }

    /** Returns whether some items in a row are their own packed form. */
    boolean isContiguous(long count) {
        return gapless && (count <= 1 || size == extent() || size == 0);
    }

    /** Returns the offset of the first byte that some items in a row touch. */
    long start(long count) {
        return trueLowerBound + Math.min(0, Math.multiplyExact(count - 1, extent()));
    }

    /** Returns the offset just past the last byte that some items in a row touch. */
    long end(long count) {
        return trueUpperBound + Math.max(0, Math.multiplyExact(count - 1, extent()));
    }

    TypeMap resized(long newLowerBound, long newExtent) {
        return new TypeMap(runs, newLowerBound, newLowerBound + newExtent, true, true);
    }

    /** Returns this map, which has only markers, with its bounds multiplied. */
    TypeMap scaled(int factor) {
        return new TypeMap(runs, lowerBound * factor, upperBound * factor, lowerBoundSet, upperBoundSet);
    }

    /** Returns this map with its extent rounded up to its strictest alignment, as a C compiler pads a struct. */
    TypeMap padded() {
        int alignment = 1;
        for (Run run : runs) {
            alignment = Math.max(alignment, run.primitive.size / (run.primitive.wireType.isComplex() ? 2 : 1));
        }
        long padding = upperBoundSet ? 0 : Math.floorMod(-extent(), alignment);
        return new TypeMap(runs, lowerBound, upperBound + padding, lowerBoundSet, upperBoundSet);
    }

    /** Returns the number of primitives in an item. */
    long primitives() {
        return runs.stream().mapToLong(run -> run.size() / run.primitive.size).sum();
    }

    /** Returns the number of primitives in some packed bytes, or -1 if those end inside one. */
    long primitivesIn(long bytes) {
        if (size == 0) {
            return 0;
        }
        long count = bytes / size * primitives();
        long rest = bytes % size;
        for (Run run : runs) {
            long taken = Math.min(rest, run.size());
            if (taken % run.primitive.size != 0) {
                return -1;
            }
            count += taken / run.primitive.size;
            rest -= taken;
        }
        return count;
    }

    /** Returns the packed size of some primitives. */
    long bytesOf(long primitives) {
        if (size == 0) {
            return 0;
        }
        long bytes = primitives / primitives() * size;
        long rest = primitives % primitives();
        for (Run run : runs) {
            long taken = Math.min(rest, run.size() / run.primitive.size);
            bytes += taken * run.primitive.size;
            rest -= taken;
        }
        return bytes;
    }

    /** Returns the number of bytes that {@link #encode} writes. */
    int encodedSize() {
        return Long.BYTES + Integer.BYTES + runs.size() * RUN_BYTES;
    }

    /** Writes what the owner of a window needs to know of this map. */
    void encode(ByteBuffer out) {
        out.putLong(extent()).putInt(runs.size());
        for (Run run : runs) {
            out.put((byte) run.primitive.ordinal()).putLong(run.offset).putLong(run.length);
            out.putLong(run.blocks).putLong(run.stride);
        }
    }

    static TypeMap decode(ByteBuffer in) {
        long extent = in.getLong();
        List<Run> runs = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            runs.add(new Run(Primitive.values()[in.get()], in.getLong(), in.getLong(), in.getLong(), in.getLong()));
        }
        return new TypeMap(runs, 0, extent, true, true);
    }

    /** Makes a map from copies of others. */
    static final class Builder {
        private final List<Run> runs = new ArrayList<>();
        private long lowerBound = Long.MAX_VALUE;
        private long upperBound = Long.MIN_VALUE;
        private boolean lowerBoundSet;
        private boolean upperBoundSet;

        /** Appends some items of another map, each an extent after the one before. */
        Builder add(TypeMap old, long displacement, long count) {
            return add(old, displacement, count, old.extent());
        }

        /** Appends some items of another map, each a stride after the one before. */
        Builder add(TypeMap old, long displacement, long count, long stride) {
            if (count == 0 || (old.size == 0 && !old.lowerBoundSet && !old.upperBoundSet)) {
                return this;
            }
            long reach = Math.multiplyExact(count - 1, stride);
            widen(old, displacement + Math.min(0, reach), displacement + Math.max(0, reach));
            if (old.runs.size() == 1 && old.runs.getFirst().blocks == 1) {
                Run only = old.runs.getFirst();
                long offset = displacement + only.offset;
                append(
                        count == 1 || stride == only.length
                                ? new Run(only.primitive, offset, Math.multiplyExact(only.length, count), 1, 0)
                                : new Run(only.primitive, offset, only.length, count, stride));
                return this;
            }
            if (runs.size() + count * old.runs.size() > MAX_RUNS) {
                throw new MPIException(
                        MPI.ERR_TYPE,
                        "a datatype can have " + MAX_RUNS + " separate pieces; use a smaller one and a greater count");
            }
            for (long i = 0; i < count && !old.runs.isEmpty(); i++) {
                for (Run run : old.runs) {
                    long offset = displacement + i * stride + run.offset;
                    append(new Run(run.primitive, offset, run.length, run.blocks, run.stride));
                }
            }
            return this;
        }

        private void widen(TypeMap old, long lowestOrigin, long highestOrigin) {
            if (old.lowerBoundSet == lowerBoundSet) {
                lowerBound = Math.min(lowerBound, lowestOrigin + old.lowerBound);
            } else if (old.lowerBoundSet) {
                lowerBound = lowestOrigin + old.lowerBound;
                lowerBoundSet = true;
            }
            if (old.upperBoundSet == upperBoundSet) {
                upperBound = Math.max(upperBound, highestOrigin + old.upperBound);
            } else if (old.upperBoundSet) {
                upperBound = highestOrigin + old.upperBound;
                upperBoundSet = true;
            }
        }

        private void append(Run run) {
            Run last = runs.isEmpty() ? null : runs.getLast();
            if (last != null
                    && last.blocks == 1
                    && run.blocks == 1
                    && last.primitive == run.primitive
                    && last.offset + last.length == run.offset) {
                runs.set(runs.size() - 1, new Run(run.primitive, last.offset, last.length + run.length, 1, 0));
            } else {
                runs.add(run);
            }
        }

        TypeMap build() {
            return lowerBound == Long.MAX_VALUE
                    ? new TypeMap(List.of(), 0, 0, false, false)
                    : new TypeMap(List.copyOf(runs), lowerBound, upperBound, lowerBoundSet, upperBoundSet);
        }
    }
}
