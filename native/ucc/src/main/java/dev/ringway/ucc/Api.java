package dev.ringway.ucc;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.natives.Struct;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Operation;
import org.jspecify.annotations.Nullable;

/** The structures and constants of {@code ucc/api/ucc.h}, under their C names less {@code UCC_}. */
final class Api {
    static final Struct OOB =
            new Struct("l allgather", "l req_test", "l req_free", "l coll_info", "i n_oob_eps", "i oob_ep");
    static final Struct LIB_PARAMS =
            new Struct("l mask", "i thread_mode", "l coll_types", "l reduction_types", "i sync_type");
    static final Struct CONTEXT_PARAMS =
            new Struct("l mask", "i type", "i sync_type", "l[5] oob", "l ctx_id", "l[2] mem_params");
    static final Struct TEAM_PARAMS = new Struct(
            "l mask",
            "l flags",
            "i ordering",
            "l outstanding_colls",
            "l ep",
            "l ep_list",
            "i ep_range",
            "l team_size",
            "i sync_type",
            "l[5] oob",
            "l[5] p2p_conn",
            "l[2] mem_params",
            "l[4] ep_map",
            "l id");
    static final Struct BUFFER = new Struct("l buffer", "l count", "l datatype", "i mem_type");
    static final Struct BUFFER_V = new Struct("l buffer", "l counts", "l displacements", "l datatype", "i mem_type");
    static final Struct COLL_ARGS = new Struct(
            "l mask",
            "i coll_type",
            "l[5] src",
            "l[5] dst",
            "i op",
            "l flags",
            "l root",
            "i error_type",
            "s tag",
            "l global_work_buffer",
            "l[2] cb",
            "d timeout",
            "l active_set.start",
            "l active_set.stride",
            "l active_set.size",
            "l src_memh",
            "l dst_memh");
    static final Struct EE_PARAMS = new Struct("i ee_type", "l ee_context", "l ee_context_size");
    static final Struct EVENT = new Struct("i ev_type", "l ev_context", "l ev_context_size", "l req");

    static final int OK = 0;
    static final int ERR_NO_MESSAGE = -6;

    static final int EE_CUDA_STREAM = 0;
    static final int EE_ROCM_STREAM = 2;
    static final int EVENT_COMPUTE_COMPLETE = 1 << 2;

    static final int THREAD_SINGLE = 0;
    static final int THREAD_MULTIPLE = 2;
    static final int CONTEXT_EXCLUSIVE = 0;
    static final int COLLECTIVE_EP_RANGE_CONTIG = 0;

    static final long LIB_PARAM_FIELD_THREAD_MODE = 1;
    static final long CONTEXT_PARAM_FIELD_TYPE = 1;
    static final long CONTEXT_PARAM_FIELD_OOB = 1 << 2;
    static final long TEAM_PARAM_FIELD_EP = 1 << 2;
    static final long TEAM_PARAM_FIELD_EP_RANGE = 1 << 4;
    static final long TEAM_PARAM_FIELD_OOB = 1 << 7;
    static final long COLL_ARGS_FIELD_FLAGS = 1;
    static final long COLL_ARGS_FIELD_TAG = 1 << 1;
    static final long COLL_ARGS_FIELD_ACTIVE_SET = 1 << 4;

    static final long COLL_ARGS_FLAG_IN_PLACE = 1;
    static final long COLL_ARGS_FLAG_COUNT_64BIT = 1 << 2;
    static final long COLL_ARGS_FLAG_DISPLACEMENTS_64BIT = 1 << 3;
    static final long COLL_ARGS_FLAG_TIMEOUT = 1 << 6;

    static final int COLL_TYPE_ALLGATHER = 1;
    static final int COLL_TYPE_ALLGATHERV = 1 << 1;
    static final int COLL_TYPE_ALLREDUCE = 1 << 2;
    static final int COLL_TYPE_ALLTOALL = 1 << 3;
    static final int COLL_TYPE_ALLTOALLV = 1 << 4;
    static final int COLL_TYPE_BCAST = 1 << 6;
    static final int COLL_TYPE_GATHER = 1 << 9;
    static final int COLL_TYPE_GATHERV = 1 << 10;
    static final int COLL_TYPE_REDUCE = 1 << 11;
    static final int COLL_TYPE_REDUCE_SCATTER = 1 << 12;
    static final int COLL_TYPE_REDUCE_SCATTERV = 1 << 13;
    static final int COLL_TYPE_SCATTERV = 1 << 15;

    static final int MEMORY_TYPE_HOST = 0;
    static final int MEMORY_TYPE_CUDA = 1;
    static final int MEMORY_TYPE_ROCM = 3;

    static final long DT_INT8 = 0;
    static final long DT_INT16 = 1 << 3;
    static final long DT_INT32 = 2 << 3;
    static final long DT_INT64 = 3 << 3;
    static final long DT_UINT8 = 5 << 3;
    static final long DT_UINT32 = 7 << 3;
    static final long DT_UINT64 = 8 << 3;
    static final long DT_FLOAT16 = 10 << 3;
    static final long DT_FLOAT32 = 11 << 3;
    static final long DT_FLOAT64 = 12 << 3;
    static final long DT_BFLOAT16 = 13 << 3;
    static final long DT_FLOAT32_COMPLEX = 15 << 3;
    static final long DT_FLOAT64_COMPLEX = 16 << 3;

    static final int OP_SUM = 0;
    static final int OP_PROD = 1;
    static final int OP_MAX = 2;
    static final int OP_MIN = 3;
    static final int OP_LAND = 4;
    static final int OP_LOR = 5;
    static final int OP_LXOR = 6;
    static final int OP_BAND = 7;
    static final int OP_BOR = 8;
    static final int OP_BXOR = 9;
    static final int OP_AVG = 12;

    private Api() {}

    /**
     * Returns the collective that does an operation. UCC has no point-to-point calls, so a message is a broadcast
     * between two ranks.
     */
    static int collective(Operation operation, boolean uneven) {
        return switch (operation) {
            case ALL_REDUCE -> COLL_TYPE_ALLREDUCE;
            case REDUCE -> COLL_TYPE_REDUCE;
            case BROADCAST, SEND, RECEIVE -> COLL_TYPE_BCAST;
            case ALL_GATHER -> uneven ? COLL_TYPE_ALLGATHERV : COLL_TYPE_ALLGATHER;
            case GATHER -> uneven ? COLL_TYPE_GATHERV : COLL_TYPE_GATHER;
            // UCX's transport has no even scatter.
            case SCATTER -> COLL_TYPE_SCATTERV;
            case REDUCE_SCATTER -> uneven ? COLL_TYPE_REDUCE_SCATTERV : COLL_TYPE_REDUCE_SCATTER;
            case ALL_TO_ALL -> uneven ? COLL_TYPE_ALLTOALLV : COLL_TYPE_ALLTOALL;
            default -> throw new IllegalArgumentException("UCC is not asked for " + operation);
        };
    }

    static int memoryType(@Nullable Accelerator device) {
        return device == null
                ? MEMORY_TYPE_HOST
                : device.platform() == Accelerator.Platform.CUDA ? MEMORY_TYPE_CUDA : MEMORY_TYPE_ROCM;
    }

    /**
     * Returns UCC's equivalent of a type. For one that UCC lacks, it returns a type of the same size, in which the data
     * can be moved.
     */
    static long datatype(DataType type) {
        return switch (type) {
            case INT8 -> DT_INT8;
            case BOOL, UINT8, FLOAT8_E4M3, FLOAT8_E5M2 -> DT_UINT8;
            case INT16 -> DT_INT16;
            case INT32 -> DT_INT32;
            case UINT32 -> DT_UINT32;
            case INT64 -> DT_INT64;
            case UINT64 -> DT_UINT64;
            case FLOAT16 -> DT_FLOAT16;
            case BFLOAT16 -> DT_BFLOAT16;
            case FLOAT32 -> DT_FLOAT32;
            case FLOAT64 -> DT_FLOAT64;
            case COMPLEX64 -> DT_FLOAT32_COMPLEX;
            case COMPLEX128 -> DT_FLOAT64_COMPLEX;
        };
    }

    static int op(ReduceOp.Kind kind, DataType type) {
        boolean logical = type == DataType.BOOL;
        return switch (kind) {
            case SUM -> OP_SUM;
            case PRODUCT -> OP_PROD;
            case MIN -> OP_MIN;
            case MAX -> OP_MAX;
            case AVERAGE -> OP_AVG;
            case AND -> logical ? OP_LAND : OP_BAND;
            case OR -> logical ? OP_LOR : OP_BOR;
            case XOR -> logical ? OP_LXOR : OP_BXOR;
            case SCALED_SUM, USER_DEFINED -> throw new IllegalArgumentException("UCC has no " + kind);
        };
    }
}
