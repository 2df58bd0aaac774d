package dev.ringway.mpi;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.natives.backend.Capabilities;
import dev.ringway.spi.Operation;

/**
 * The operations that MPI does correctly.
 *
 * @param openMpi whether the library is Open MPI, under whichever ABI
 */
public record MpiCapabilities(boolean openMpi) implements Capabilities {
    @Override
    public boolean has(Operation operation) {
        return true;
    }

    @Override
    public boolean reduces(Operation operation, DataType type, ReduceOp.Kind kind, boolean device) {
        // Open MPI's non-blocking reductions read device addresses from the CPU.
        if ((device && openMpi)
                || kind == ReduceOp.Kind.AVERAGE
                || kind == ReduceOp.Kind.SCALED_SUM
                || kind == ReduceOp.Kind.USER_DEFINED) {
            return false;
        }
        return switch (type) {
            case FLOAT8_E4M3, FLOAT8_E5M2, FLOAT16, BFLOAT16 -> false;
            // Open MPI's vector code saturates these sums, where they have to wrap.
            case INT8, UINT8, INT16 -> !(openMpi && kind == ReduceOp.Kind.SUM);
            default -> true;
        };
    }

    @Override
    public boolean mixesPlacement() {
        return false;
    }

    /** Counts and displacements are C {@code int}s in every library before MPI 4, Open MPI 5 among them. */
    @Override
    public long maxElements() {
        return Integer.MAX_VALUE;
    }
}
