package dev.ringway.gpu.internal;

import java.util.List;

/** The functions that Ringway uses of NCCL and RCCL. */
enum Symbol {
    ERROR_STRING("l(i)", "ncclGetErrorString"),
    LAST_ERROR("l(l)", "ncclGetLastError"),
    UNIQUE_ID("i(p)", "ncclGetUniqueId"),
    SPLIT("i(liilp)", "ncclCommSplit"),
    ASYNC_ERROR("i(lp)", "ncclCommGetAsyncError"),
    ABORT("i(l)", "ncclCommAbort"),
    DESTROY("i(l)", "ncclCommDestroy"),
    GROUP_START("i()", "ncclGroupStart"),
    GROUP_END("i()", "ncclGroupEnd"),
    OP_CREATE("i(ppiil)", "ncclRedOpCreatePreMulSum"),
    OP_DESTROY("i(il)", "ncclRedOpDestroy"),
    ALL_REDUCE("i(lll ii ll)", "ncclAllReduce"),
    REDUCE("i(lll iii ll)", "ncclReduce"),
    REDUCE_SCATTER("i(lll ii ll)", "ncclReduceScatter"),
    BROADCAST("i(lll ii ll)", "ncclBroadcast"),
    ALL_GATHER("i(lll i ll)", "ncclAllGather"),
    SEND("i(ll ii ll)", "ncclSend"),
    RECEIVE("i(ll ii ll)", "ncclRecv"),
    GATHER("i(lll ii ll)", "ncclGather"),
    SCATTER("i(lll ii ll)", "ncclScatter"),
    ALL_TO_ALL("i(lll i ll)", "ncclAlltoAll", "ncclAllToAll"),
    RCCL_ALL_TO_ALL_V("i(lpp lpp i ll)", "ncclAlltoAllv", "ncclAllToAllv"),
    RCCL_BIASED_ALL_REDUCE("i(lll ii ll l)", "ncclAllReduceWithBias"),
    MEMORY_ALLOCATE("i(pl)", "ncclMemAlloc"),
    MEMORY_FREE("i(l)", "ncclMemFree"),
    REGISTER("i(llll)", "ncclCommRegister"),
    DEREGISTER("i(ll)", "ncclCommDeregister"),
    WINDOW_REGISTER("i(lllli)", "ncclCommWindowRegister"),
    WINDOW_DEREGISTER("i(ll)", "ncclCommWindowDeregister");

    final String signature;

    /** The function's names, newest first. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> names;

    Symbol(String signature, String... names) {
        this.signature = signature;
        this.names = List.of(names);
    }
}
