package dev.ringway.ncclnet;

import dev.ringway.ofi.binding.Memory;

/**
 * Whether a device's cards reach GPU memory by themselves.
 *
 * @param reach the kind of GPU memory that they reach, or else the host's
 * @param pointers NCCL's bits for the ways in which that memory can be registered
 * @param keepsBlocksWhole whether the provider has promised that each aligned 128 bytes land at once
 * @param description says so in words, with the reason and the remedy for whatever does not work
 */
record GpuDirect(Memory.Kind reach, int pointers, boolean keepsBlocksWhole, String description) {
    static GpuDirect off(String reason) {
        return new GpuDirect(Memory.Kind.HOST, 0, false, "GPUDirect is off: " + reason);
    }

    boolean isOn() {
        return pointers != 0;
    }
}
