package dev.ringway.mpi;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import java.util.function.ToLongFunction;

/** MPI's predefined handles, named as in {@code mpi.h} less {@code MPI_}, and how each {@link Abi} spells them. */
enum Handle {
    COMM_WORLD("comm_world", 0x44000000, 0x101),
    COMM_SELF("comm_self", 0x44000001, 0x102),
    ERRORS_RETURN("errors_return", 0x54000001, 0x143),
    INT8_T("int8_t", 0x4c000137, 0x240),
    UINT8_T("uint8_t", 0x4c00013b, 0x241),
    INT16_T("int16_t", 0x4c000238, 0x248),
    INT32_T("int32_t", 0x4c000439, 0x250),
    UINT32_T("uint32_t", 0x4c00043d, 0x251),
    INT64_T("int64_t", 0x4c00083a, 0x258),
    UINT64_T("uint64_t", 0x4c00083e, 0x259),
    FLOAT("float", 0x4c00040a, 0x210),
    DOUBLE("double", 0x4c00080b, 0x214),
    C_FLOAT_COMPLEX("c_float_complex", 0x4c000840, 0x212),
    C_DOUBLE_COMPLEX("c_double_complex", 0x4c001041, 0x216),
    SUM("op_sum", 0x58000003, 0x21),
    PROD("op_prod", 0x58000004, 0x24),
    MIN("op_min", 0x58000002, 0x22),
    MAX("op_max", 0x58000001, 0x23),
    BAND("op_band", 0x58000006, 0x28),
    BOR("op_bor", 0x58000008, 0x29),
    BXOR("op_bxor", 0x5800000a, 0x2a),
    LAND("op_land", 0x58000005, 0x30),
    LOR("op_lor", 0x58000007, 0x31),
    LXOR("op_lxor", 0x58000009, 0x32);

    /** The variable whose address is the handle in Open MPI. */
    final String symbol;

    private final int mpich;
    private final int standard;

    Handle(String openMpi, int mpich, int standard) {
        this.symbol = "ompi_mpi_" + openMpi;
        this.mpich = mpich;
        this.standard = standard;
    }

    /** Returns the handle's value, given a way to look up a library's symbols. */
    long in(Abi abi, ToLongFunction<String> addresses) {
        return switch (abi) {
            case OPEN_MPI -> addresses.applyAsLong(symbol);
            case MPICH -> mpich;
            case STANDARD -> standard;
        };
    }

    /**
     * Returns MPI's equivalent of a type. For one that MPI lacks, it returns a type of the same size, in which the data
     * can be moved.
     */
    static Handle of(DataType type) {
        return switch (type) {
            case INT8 -> INT8_T;
            case BOOL, UINT8, FLOAT8_E4M3, FLOAT8_E5M2 -> UINT8_T;
            case INT16, FLOAT16, BFLOAT16 -> INT16_T;
            case INT32 -> INT32_T;
            case UINT32 -> UINT32_T;
            case INT64 -> INT64_T;
            case UINT64 -> UINT64_T;
            case FLOAT32 -> FLOAT;
            case FLOAT64 -> DOUBLE;
            case COMPLEX64 -> C_FLOAT_COMPLEX;
            case COMPLEX128 -> C_DOUBLE_COMPLEX;
        };
    }

    static Handle of(ReduceOp.Kind kind, DataType type) {
        boolean logical = type == DataType.BOOL;
        return switch (kind) {
            case SUM -> SUM;
            case PRODUCT -> PROD;
            case MIN -> MIN;
            case MAX -> MAX;
            case AND -> logical ? LAND : BAND;
            case OR -> logical ? LOR : BOR;
            case XOR -> logical ? LXOR : BXOR;
            case AVERAGE, SCALED_SUM, USER_DEFINED -> throw new IllegalArgumentException("MPI has no " + kind);
        };
    }
}
