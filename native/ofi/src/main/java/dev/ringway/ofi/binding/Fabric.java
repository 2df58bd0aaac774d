package dev.ringway.ofi.binding;

import java.util.Locale;

/** The kinds of network that libfabric's providers drive, and what has to be known of each beyond what it reports. */
public enum Fabric {
    /** Amazon's Elastic Fabric Adapter. */
    EFA,
    /** HPE Slingshot. */
    CXI,
    /** InfiniBand and RoCE. */
    VERBS,
    TCP,
    /** The name of today's {@code tcp} in libfabric 1.17. */
    NET,
    SHM,
    OTHER;

    /** Returns the kind of a provider such as {@code verbs;ofi_rxm}. */
    static Fabric of(String provider) {
        String core = provider.replaceFirst(";.*", "").toUpperCase(Locale.ROOT);
        for (Fabric fabric : values()) {
            if (fabric.name().equals(core)) {
                return fabric;
            }
        }
        return OTHER;
    }

    /** Returns whether a host that has it was built around it, so that its other cards serve storage or management. */
    boolean isPreferred() {
        return this == EFA || this == CXI;
    }

    /** Returns whether the CPU moves its data, and no card. */
    public boolean isSoftware() {
        return this == TCP || this == NET || this == SHM;
    }

    /** Returns whether its cards do RDMA writes with immediate data, and leave tag matching to software. */
    public boolean favoursWrites() {
        return this == EFA || this == VERBS;
    }

    /** Returns how many receives it can have posted, if that is more than it reports unless asked, or else 0. */
    long maxReceives() {
        return switch (this) {
            case TCP, NET -> 65_536;
            case CXI -> 15_360;
            default -> 0;
        };
    }

    /** Returns the size to ask for a completion queue. With 0, cxi takes its own far larger one, or the site's. */
    int completionQueueEntries() {
        return this == CXI ? 0 : 16_384;
    }

    /** Returns the longest tagged message that it sends without a round trip of its own first. */
    public long maxBytesWithoutRendezvous() {
        return this == EFA ? 65_536 : Long.MAX_VALUE;
    }

    /** Returns whether closing an endpoint may wait for ever. Up to libfabric 2.3, EFA waits for a stopped peer. */
    boolean mayBlockInClose() {
        return this == EFA;
    }
}
