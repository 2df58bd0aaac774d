package dev.ringway.ucc;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.natives.backend.Capabilities;
import dev.ringway.spi.Operation;

/** The operations that UCC does correctly. */
public final class UccCapabilities implements Capabilities {
    private final boolean knowsTopology;

    /** Describes a team whose context spans the ranks. */
    public UccCapabilities() {
        this(true);
    }

    UccCapabilities(boolean knowsTopology) {
        this.knowsTopology = knowsTopology;
    }

    /** The uneven allgather of UCC 1.8 crashes in a team that has no picture of its hosts. */
    @Override
    public boolean hasUneven(Operation operation) {
        return knowsTopology || operation != Operation.ALL_GATHER;
    }

    @Override
    public boolean has(Operation operation) {
        return operation != Operation.SCAN && operation != Operation.EXCLUSIVE_SCAN;
    }

    @Override
    public boolean reduces(Operation operation, DataType type, ReduceOp.Kind kind, boolean device) {
        if (kind == ReduceOp.Kind.SCALED_SUM || kind == ReduceOp.Kind.USER_DEFINED) {
            return false;
        }
        if (kind == ReduceOp.Kind.AVERAGE && operation == Operation.REDUCE_SCATTER) {
            return false;
        }
        return switch (type) {
            case FLOAT8_E4M3, FLOAT8_E5M2 -> false;
            // On the host UCC has no FLOAT16, and truncates each partial result in BFLOAT16 instead of rounding it.
            case FLOAT16, BFLOAT16 -> device;
            // UCC averages by multiplying with a reciprocal, which for integers is off by one.
            default -> kind != ReduceOp.Kind.AVERAGE || !type.isInteger();
        };
    }

    @Override
    public boolean mixesPlacement() {
        return true;
    }

    /** UCC's counts have 64 bits, but several of its algorithms keep them in 32. */
    @Override
    public long maxElements() {
        return Integer.MAX_VALUE;
    }
}
