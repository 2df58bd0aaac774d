package mpi;

import java.util.Arrays;
import mpi.Reduction.Kind;
import org.jspecify.annotations.Nullable;

/** The collectives that combine data, in their blocking or their async form. Each makes one {@link Reduction}. */
record Reductions(Communicator communicator, boolean blocking) {
    private static final int[] NO_COUNTS = {};

    Request allReduce(Region in, Region out, Datatype type, Op op) {
        return unrooted(Kind.TO_ALL).run(in, out, type, op);
    }

    Request scan(Region in, Region out, Datatype type, Op op) {
        return unrooted(Kind.SCAN).run(in, out, type, op);
    }

    Request exclusiveScan(Region in, Region out, Datatype type, Op op) {
        return unrooted(Kind.EXCLUSIVE_SCAN).run(in, communicator.rank > 0 ? out : null, type, op);
    }

    /** Reduces to the root, which alone has {@code out}. */
    Request reduce(Region in, @Nullable Region out, Datatype type, Op op, int root) {
        return new Reduction(communicator, blocking, Kind.TO_ROOT, root, NO_COUNTS).run(in, out, type, op);
    }

    /** Makes a reduce-scatter between the origins of two regions. */
    Request reduceScatter(Region in, Region out, int[] counts, Datatype type, Op op) {
        int[] own = Partition.perBlock(counts, communicator.size, "counts");
        if (Arrays.stream(own).anyMatch(count -> count < 0)) {
            throw new MPIException(MPI.ERR_COUNT, "one of the counts " + Arrays.toString(own) + " is negative");
        }
        long total = Arrays.stream(own).asLongStream().sum();
        return new Reduction(communicator, blocking, Kind.SCATTER, 0, own)
                .run(in.block(0, total), out.block(0, own[communicator.rank]), type, op);
    }

    private Reduction unrooted(Kind kind) {
        return new Reduction(communicator, blocking, kind, 0, NO_COUNTS);
    }
}
