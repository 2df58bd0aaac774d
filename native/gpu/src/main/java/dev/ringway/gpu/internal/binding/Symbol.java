package dev.ringway.gpu.internal.binding;

import java.util.List;

/** The functions that Ringway uses of NCCL and RCCL. */
public enum Symbol {
    ERROR_STRING("l(i)", "ncclGetErrorString"),
    LAST_ERROR("l(l)", "ncclGetLastError"),
    UNIQUE_ID("i(p)", "ncclGetUniqueId"),
    INIT_SCALABLE(22_304, "i(liiipp)", "ncclCommInitRankScalable"),
    SPLIT("i(liilp)", "ncclCommSplit"),
    SHRINK(22_703, "i(lpilpi)", "ncclCommShrink"),
    GROW_ID(22_902, "i(lp)", "ncclCommGetUniqueId"),
    GROW(22_902, "i(lipilp)", "ncclCommGrow"),
    ASYNC_ERROR("i(lp)", "ncclCommGetAsyncError"),
    REVOKE(22_807, "i(li)", "ncclCommRevoke"),
    ABORT("i(l)", "ncclCommAbort"),
    DESTROY("i(l)", "ncclCommDestroy"),
    SIZE("i(lp)", "ncclCommCount"),
    RANK("i(lp)", "ncclCommUserRank"),
    DEVICE("i(lp)", "ncclCommCuDevice"),
    PROPERTIES(22_902, "i(lp)", "ncclCommQueryProperties"),
    SUSPEND(22_907, "i(li)", "ncclCommSuspend"),
    RESUME(22_907, "i(l)", "ncclCommResume"),
    MEMORY_STATISTIC(22_907, "i(lip)", "ncclCommMemStats"),
    GROUP_START("i()", "ncclGroupStart"),
    GROUP_END("i()", "ncclGroupEnd"),
    GROUP_SIMULATE(22_203, "i(p)", "ncclGroupSimulateEnd"),
    OP_CREATE("i(pliil)", "ncclRedOpCreatePreMulSum"),
    OP_DESTROY("i(il)", "ncclRedOpDestroy"),
    ALL_REDUCE("i(lll ii ll)", "ncclAllReduce"),
    REDUCE("i(lll iii ll)", "ncclReduce"),
    REDUCE_SCATTER("i(lll ii ll)", "ncclReduceScatter"),
    BROADCAST("i(lll ii ll)", "ncclBroadcast"),
    ALL_GATHER("i(lll i ll)", "ncclAllGather"),
    GATHER("i(lll ii ll)", "ncclGather"),
    SCATTER("i(lll ii ll)", "ncclScatter"),
    ALL_TO_ALL("i(lll i ll)", "ncclAlltoAll", "ncclAllToAll"),
    ALL_REDUCE_CONFIG(23_100, "i(lll ii ll p)", "ncclAllReduceConfig"),
    REDUCE_CONFIG(23_100, "i(lll iii ll p)", "ncclReduceConfig"),
    REDUCE_SCATTER_CONFIG(23_100, "i(lll ii ll p)", "ncclReduceScatterConfig"),
    BROADCAST_CONFIG(23_100, "i(lll ii ll p)", "ncclBroadcastConfig"),
    ALL_GATHER_CONFIG(23_100, "i(lll i ll p)", "ncclAllGatherConfig"),
    GATHER_CONFIG(23_100, "i(lll ii ll p)", "ncclGatherConfig"),
    SCATTER_CONFIG(23_100, "i(lll ii ll p)", "ncclScatterConfig"),
    ALL_TO_ALL_CONFIG(23_100, "i(lll i ll p)", "ncclAlltoAllConfig"),
    SEND("i(ll ii ll)", "ncclSend"),
    RECEIVE("i(ll ii ll)", "ncclRecv"),
    RCCL_ALL_TO_ALL_V("i(lpp lpp i ll)", "ncclAlltoAllv", "ncclAllToAllv"),
    MEMORY_ALLOCATE("i(pl)", "ncclMemAlloc"),
    MEMORY_FREE("i(l)", "ncclMemFree"),
    REGISTER("i(llll)", "ncclCommRegister"),
    DEREGISTER("i(ll)", "ncclCommDeregister"),
    /** Releases from 2.27.3 have windows too, but an abort does not end their kernels. */
    WINDOW_REGISTER(22_907, "i(lllli)", "ncclCommWindowRegister"),
    WINDOW_DEREGISTER("i(ll)", "ncclCommWindowDeregister"),
    PUT_SIGNAL(22_907, "i(lli ill iii ll)", "ncclPutSignal"),
    PEER_POINTER(22_907, "i(llip)", "ncclGetPeerDevicePointer"),
    MULTICAST_POINTER(22_907, "i(llp)", "ncclGetLsaMultimemDevicePointer"),
    /** Earlier releases have it too, with other layouts of its structures. */
    DEVICE_COMM_CREATE(23_007, "i(lpp)", "ncclDevCommCreate"),
    DEVICE_COMM_DESTROY(23_007, "i(lp)", "ncclDevCommDestroy"),
    PARAMETER(23_004, "i(ppp)", "ncclParamGetParameter"),
    SET_ENCRYPTION(23_203, "i(p)", "ncclSetEncryption");

    public final String signature;

    /** The function's names, newest first. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    public final List<String> names;

    /** The first release in which Ringway uses it, or 0 if its presence is enough. */
    final int since;

    Symbol(String signature, String... names) {
        this(0, signature, names);
    }

    Symbol(int since, String signature, String... names) {
        this.since = since;
        this.signature = signature;
        this.names = List.of(names);
    }

    /** Returns the twin of a collective that also takes an {@code ncclCollConfig_t}. */
    Symbol withConfig() {
        return valueOf(name() + "_CONFIG");
    }

    @Override
    public String toString() {
        return names.getFirst();
    }
}
