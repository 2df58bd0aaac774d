/** GPUs of NVIDIA and AMD, and their collectives through NCCL and RCCL. Start at {@link dev.ringway.gpu.Device}. */
module dev.ringway.gpu {
    requires transitive dev.ringway;
    requires dev.ringway.natives;

    exports dev.ringway.gpu;
}
