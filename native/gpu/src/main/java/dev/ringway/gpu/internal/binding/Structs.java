package dev.ringway.gpu.internal.binding;

/** The structures that Ringway passes to the library, as NCCL 2.32 has them. */
public final class Structs {
    public static final int SIMULATION_MAGIC = 0x74685283;

    /** {@code ncclConfig_t}. */
    public static final VersionedStruct CONFIG = new VersionedStruct(VersionedStruct.MAGIC)
            .since(21_700, "i blocking", "i cgaClusterSize", "i minCTAs", "i maxCTAs", "p netName")
            .since(21_800, "i splitShare")
            .since(22_600, "i trafficClass")
            .since(22_700, "p commName", "i collnetEnable", "i CTAPolicy", "i shrinkShare", "i nvlsCTAs")
            .since(22_800, "i nChannelsPerNetPeer", "i nvlinkCentricSched")
            .since(22_900, "i graphUsageMode", "i numRmaCtx")
            .since(23_003, "i maxP2pPeers")
            .since(23_007, "i graphStreamOrdering")
            .since(23_100, "i launchOrderImplicit", "i numRmaSig", "i rmaEagerInit", "i hostCftMode")
            .since(23_200, "i nvlsHostMode");

    /** {@code ncclCollConfig_t}. */
    public static final VersionedStruct CALL_CONFIG = new VersionedStruct(VersionedStruct.MAGIC)
            .since(0, "l ext")
            .since(23_100, "i minCTAs", "i maxCTAs", "i nvlsCTAs", "i cgaClusterSize", "p algSelection")
            .since(23_100, "i forceAlgSelection=1", "i CTAPolicy", "l userProfilerTag")
            .since(23_200, "l launchCompletionEvent");

    /** {@code ncclDevCommRequirements_t}. */
    public static final VersionedStruct REQUIREMENTS = new VersionedStruct(VersionedStruct.MAGIC)
            .since(0, "l resourceRequirementsList", "l teamRequirementsList")
            .since(23_007, "b lsaMultimem", "i barrierCount=0", "i lsaBarrierCount=0", "i railGinBarrierCount=0")
            .since(23_007, "i lsaLLA2ABlockCount=0", "i lsaLLA2ASlotCount=0", "b ginForceEnable", "i ginContextCount=4")
            .since(23_007, "i ginSignalCount=0", "i ginCounterCount=0", "i ginConnectionType=0")
            .since(23_007, "b ginExclusiveContexts", "i ginQueueDepth=0", "i ginTrafficClass")
            .since(23_007, "i worldGinBarrierCount=0", "b ginStrongSignalsRequired=1", "b ginVaSignalsRequired=1")
            // The next field lies in the padding of earlier releases, so it must have its value on all.
            .since(23_007, "i ginCustomStride=1")
            .since(23_200, "i ginType=0", "b useRuntimeVersion", "i cftCaps=0", "i cftBarrierCount=0");

    /** The start of {@code ncclCommProperties_t}, which the library fills in whatever its size is said to be. */
    public static final VersionedStruct PROPERTIES = new VersionedStruct(VersionedStruct.MAGIC)
            .since(0, "i rank", "i nRanks", "i cudaDev", "i nvmlDev", "b deviceApiSupport", "b multimemSupport")
            .since(0, "i ginType=0", "i nLsaTeams=0", "b hostRmaSupport", "i railedGinType=0");

    /** {@code ncclSimInfo_t}. */
    public static final VersionedStruct SIMULATION = new VersionedStruct(SIMULATION_MAGIC).since(0, "f estimatedTime");

    /** {@code ncclEncryptionConfig_t}. */
    public static final VersionedStruct ENCRYPTION =
            new VersionedStruct(VersionedStruct.MAGIC).since(0, "i mode=1", "l psk");

    /** This is more than any release needs for a structure that it fills in. */
    public static final long OUTPUT_BYTES = 4096;

    private Structs() {}
}
