package mpi;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** How a reduction combines items. A user's operator is applied in rank order, whether it commutes or not. */
public class Op implements Freeable {
    /** A number that MPJ Express lets a program attach. It has no effect. */
    public int opCode = MPI.UNDEFINED;

    /** The operator if MPI defines it, and null for a user's. */
    final @Nullable PredefinedOp predefined;

    private final boolean commutative;

    /** A {@link UserFunction} or a {@link User_function}, until it is freed. */
    private @Nullable Object function;

    Op(PredefinedOp predefined) {
        this.predefined = predefined;
        this.commutative = true;
    }

    /** {@code MPI_Op_create}. */
    public Op(UserFunction function, boolean commute) {
        this.predefined = null;
        this.function = function;
        this.commutative = commute;
    }

    /** {@code MPI_Op_create} in the dialect of MPJ Express. */
    public Op(User_function function, boolean commute) {
        this.predefined = null;
        this.function = function;
        this.commutative = commute;
    }

    /** {@code MPI_Op_create} in the dialect of MPJ Express, with an {@link #opCode}. */
    public Op(User_function function, boolean commute, int opCode) {
        this(function, commute);
        this.opCode = opCode;
    }

    /** Returns an operator that a program has given, or throws if it cannot be used. */
    static Op usable(@Nullable Op op) {
        if (op == null || op.isNull()) {
            throw new MPIException(MPI.ERR_OP, "the operator is null, or has been freed");
        }
        return op;
    }

    /** Returns whether the function expects all items at once, as those written for MPJ Express may. */
    final boolean needsAllItems() {
        return function instanceof User_function;
    }

    /** Combines two packed forms of some items, of which the first is from the lower ranks. It may overwrite both. */
    interface Combination {
        byte[] combine(byte[] in, byte[] inOut, long count);
    }

    /** Returns this operator for the items of a region. It still works once the operator has been freed. */
    Combination on(Region sample, Datatype type) {
        PredefinedOp known = predefined;
        TypeMap map = sample.map;
        if (known != null) {
            known.requireDefinedFor(map);
            return (in, inOut, _) -> known.combine(in, inOut, map);
        }
        if (map.trueLowerBound < 0 || map.extent() < 0) {
            throw new MPIException(
                    MPI.ERR_TYPE, "a user's operator cannot take a datatype with negative displacements");
        }
        Object user = requireNonNull(function);
        return (in, inOut, count) -> count == 0 ? inOut : callUser(user, sample, type, in, inOut, (int) count);
    }

    /** Lays both operands out as the datatype says, which is how the function expects them. */
    private static byte[] callUser(Object function, Region sample, Datatype type, byte[] in, byte[] inOut, int count) {
        TypeMap map = sample.map;
        Primitive held = function instanceof User_function
                ? type.element()
                : map.uniform == Primitive.BOOLEAN ? Primitive.BOOLEAN : Primitive.BYTE;
        int length = Math.toIntExact(Math.ceilDiv(Math.max(map.end(count), count * map.extent()), held.size));
        Object[] arrays = new Object[2];
        Region[] regions = new Region[2];
        for (int i = 0; i < 2; i++) {
            if (sample instanceof ObjectRegion objects) {
                arrays[i] = objects.newArray(length);
                regions[i] = ObjectRegion.locate(arrays[i], 0, count, map);
            } else {
                arrays[i] = Array.newInstance(held.componentType, length * (held.wireType.isComplex() ? 2 : 1));
                regions[i] = MemoryRegion.locate(arrays[i], 0, count, map);
            }
            regions[i].unpack(i == 0 ? in : inOut);
        }
        if (function instanceof User_function mpj) {
            mpj.Call(arrays[0], 0, arrays[1], 0, count, type);
        } else if (arrays[0] instanceof byte[] first && arrays[1] instanceof byte[] second) {
            ((UserFunction) function).call(MPI.slice(first, 0), MPI.slice(second, 0), count, type);
        } else {
            ((UserFunction) function).call(arrays[0], arrays[1], count, type);
        }
        return regions[1].pack();
    }

    /** {@code MPI_Op_commutative}. */
    public boolean isCommutative() {
        return commutative;
    }

    /** {@code MPI_Op_free}. */
    @Override
    public void free() {
        if (predefined != null) {
            throw new MPIException(MPI.ERR_OP, "MPI." + predefined + " is predefined, and cannot be freed");
        }
        function = null;
    }

    /** {@return whether this operator has been freed} */
    public boolean isNull() {
        return predefined == null && function == null;
    }

    /** Does nothing. Programs for mpiJava call it to free an operator. */
    @Override
    @SuppressWarnings({"removal", "Finalize"})
    public void finalize() {}
}
