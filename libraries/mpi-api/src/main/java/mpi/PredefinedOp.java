package mpi;

import dev.ringway.ReduceOp;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The operators that MPI defines. */
enum PredefinedOp {
    MAX(ReduceOp.MAX),
    MIN(ReduceOp.MIN),
    SUM(ReduceOp.SUM),
    PROD(ReduceOp.PRODUCT),
    LAND(ReduceOp.AND),
    BAND(ReduceOp.AND),
    LOR(ReduceOp.OR),
    BOR(ReduceOp.OR),
    LXOR(ReduceOp.XOR),
    BXOR(ReduceOp.XOR),
    MINLOC(null),
    MAXLOC(null),
    REPLACE(null),
    NO_OP(null);

    @SuppressWarnings("ImmutableEnumChecker") // Ringway's predefined operators are immutable.
    private final @Nullable ReduceOp counterpart;

    PredefinedOp(@Nullable ReduceOp counterpart) {
        this.counterpart = counterpart;
    }

    boolean findsLocation() {
        return this == MINLOC || this == MAXLOC;
    }

    /** Returns Ringway's operator for the packed form of a datatype, or throws if this one is not defined for it. */
    ReduceOp forType(TypeMap map) {
        Primitive primitive = map.size == 0 ? Primitive.BYTE : map.uniform;
        if (counterpart == null) {
            throw new MPIException(MPI.ERR_OP, "MPI." + this + " is only for the calls of a window");
        }
        if (primitive == null || primitive == Primitive.OBJECT || !counterpart.supports(primitive.wireType)) {
            throw new MPIException(
                    MPI.ERR_OP,
                    "MPI." + this + " is not defined for "
                            + (primitive == null ? "a mixed struct" : "MPI." + primitive));
        }
        // Ringway has no logical operators on integers, and no unsigned type of 16 bits.
        boolean lacking = (this == LAND || this == LOR || this == LXOR)
                ? primitive != Primitive.BOOLEAN
                : (this == MAX || this == MIN) && primitive == Primitive.CHAR;
        return lacking ? ReduceOp.of(name(), (_, left, right) -> combineElements(primitive, right, left)) : counterpart;
    }

    /** Throws unless {@link #combine} takes a datatype. */
    void requireDefinedFor(TypeMap map) {
        if (findsLocation()) {
            var _ = Pairs.of(map);
        } else if (counterpart != null) {
            var _ = forType(map);
        }
    }

    /** Returns the combination of two packed forms on this rank alone. It may overwrite the second. */
    byte[] combine(byte[] in, byte[] inOut, TypeMap map) {
        requireDefinedFor(map);
        if (this == REPLACE) {
            return in;
        }
        if (findsLocation()) {
            return Pairs.of(map).combine(this, in, inOut);
        }
        if (this != NO_OP && map.uniform != null) {
            combineElements(map.uniform, MemorySegment.ofArray(in), MemorySegment.ofArray(inOut));
        }
        return inOut;
    }

    private void combineElements(Primitive primitive, MemorySegment in, MemorySegment inOut) {
        Primitive part = primitive == Primitive.FLOAT_COMPLEX ? Primitive.FLOAT : Primitive.DOUBLE;
        for (long at = 0; at < in.byteSize(); at += primitive.size) {
            if (primitive.wireType.isComplex()) {
                double a = part.getFloating(in, at);
                double b = part.getFloating(in, at + part.size);
                double c = part.getFloating(inOut, at);
                double d = part.getFloating(inOut, at + part.size);
                part.setFloating(inOut, at, this == SUM ? a + c : a * c - b * d);
                part.setFloating(inOut, at + part.size, this == SUM ? b + d : a * d + b * c);
            } else if (primitive.isFloating()) {
                primitive.setFloating(
                        inOut, at, apply(primitive.getFloating(in, at), primitive.getFloating(inOut, at)));
            } else {
                primitive.setInteger(inOut, at, apply(primitive.getInteger(in, at), primitive.getInteger(inOut, at)));
            }
        }
    }

    private double apply(double a, double b) {
        return switch (this) {
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            case SUM -> a + b;
            default -> a * b;
        };
    }

    private long apply(long a, long b) {
        return switch (this) {
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            case SUM -> a + b;
            case PROD -> a * b;
            case BAND -> a & b;
            case BOR -> a | b;
            case BXOR -> a ^ b;
            case LAND -> a != 0 && b != 0 ? 1 : 0;
            case LOR -> a != 0 || b != 0 ? 1 : 0;
            default -> (a != 0) != (b != 0) ? 1 : 0;
        };
    }
}
