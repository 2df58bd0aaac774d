/** GPUs of NVIDIA and AMD, and their collectives through NCCL and RCCL. Start at {@link dev.ringway.gpu.Device}. */
module dev.ringway.gpu {
    requires static org.jspecify;
    requires transitive dev.ringway;
    requires dev.ringway.natives;

    exports dev.ringway.gpu;
    exports dev.ringway.gpu.nccl;

    provides dev.ringway.spi.BackendProvider with
            dev.ringway.gpu.internal.provider.Provider.OfNccl,
            dev.ringway.gpu.internal.provider.Provider.OfRccl;
    provides dev.ringway.internal.spi.InfoProvider with
            dev.ringway.gpu.internal.provider.GpuInfo;
}
