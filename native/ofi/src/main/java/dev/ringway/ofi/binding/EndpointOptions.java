package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.ofi.binding.FabricException.Origin;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Reads and sets an endpoint's options. Setting has to come before the endpoint is enabled. */
record EndpointOptions(Card card, long endpoint) {
    /**
     * Sets the endpoint up for a GPU's memory, and returns whether sends may carry that too, or only reads and writes.
     *
     * @throws FabricException if the provider would call CUDA
     */
    boolean prepareFor(Memory.Kind reach) {
        boolean sends = reach != Memory.Kind.CUDA || set(Fi.Later.OPT_CUDA_API_PERMITTED, false);
        // ofi_rxm refuses because it copies sends through buffers of its own. Reads and writes go straight to the card.
        if (!sends && !(card.usesRxm() && card.protocol() == Protocol.WRITE)) {
            throw new FabricException(
                    Origin.HOST,
                    "it cannot promise not to call CUDA, which could deadlock with a running kernel; " + remedy());
        }
        // The flush has to pass through the card. A provider without the option has no such short cut.
        set(Fi.Later.OPT_SHARED_MEMORY_PERMITTED, false);
        return sends;
    }

    private String remedy() {
        if (card.usesRxm()) {
            return "set RINGWAY_OFI_PROTOCOL=write, with libfabric 1.18 or later";
        }
        return switch (card.fabric()) {
            case CXI -> "install gdrcopy with its gdrdrv module, and a libfabric that was built with it";
            case EFA -> "load nvidia-peermem or efa_nv_peermem, or install gdrcopy, with libfabric 1.18 or later";
            default -> "use a provider that has FI_OPT_CUDA_API_PERMITTED, from libfabric 1.18";
        };
    }

    /** Asks that each aligned 128 bytes land at once, and returns whether they will. Only EFA has a way to ask. */
    boolean keepBlocksWhole() {
        return card.fabric() == Fabric.EFA
                && set(
                        card.protocol() == Protocol.WRITE
                                ? Fi.Later.OPT_EFA_WRITE_IN_ORDER_ALIGNED_128_BYTES
                                : Fi.Later.OPT_EFA_SENDRECV_IN_ORDER_ALIGNED_128_BYTES,
                        true);
    }

    /** An EFA provider that is too old to be asked emulates them. */
    boolean emulatesWrites() {
        if (card.fabric() != Fabric.EFA) {
            return false;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(JAVA_LONG);
            long length = arena.allocateFrom(JAVA_LONG, 1).address();
            int status = InlineFunction.GET_OPTION.call(
                    endpoint, Fi.OPT_ENDPOINT, Fi.Later.OPT_EFA_EMULATED_WRITE, value.address(), length);
            return status != 0 || value.get(JAVA_BOOLEAN, 0);
        }
    }

    /** Returns false if the provider does not have the option, or cannot honour it. */
    private boolean set(int option, boolean on) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(JAVA_BOOLEAN);
            value.set(JAVA_BOOLEAN, 0, on);
            int status = InlineFunction.SET_OPTION.call(endpoint, Fi.OPT_ENDPOINT, option, value.address(), 1);
            if (status == -Fi.ENOPROTOOPT || status == -Fi.EOPNOTSUPP) {
                return false;
            }
            Libfabric.check(status, "fi_setopt");
            return true;
        }
    }
}
