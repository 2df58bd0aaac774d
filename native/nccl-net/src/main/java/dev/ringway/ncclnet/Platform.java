package dev.ringway.ncclnet;

import dev.ringway.ofi.binding.Fabric;
import dev.ringway.ofi.binding.Protocol;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a kind of machine beyond what its cards report. The figures for Amazon's instances are those that
 * aws-ofi-nccl uses, and those for HPE's are from the guides of Slingshot sites.
 *
 * @param products matches the product names of the machines, as their firmware's DMI table has them
 * @param fabric the network that the row is for
 * @param latencyMicros the latency that NCCL's cost model should assume
 * @param protocol the protocol that is best there, or null to go by what the provider can do
 * @param settings values for those of NCCL's variables that the user has not set
 */
record Platform(
        String products,
        Fabric fabric,
        int latencyMicros,
        @Nullable Protocol protocol,
        Set<Trait> traits,
        Map<String, String> settings) {
    /** Facts that hold for some machines. */
    enum Trait {
        /** It has GPUDirect when it is set up rightly, so its absence is worth a warning. */
        GPUDIRECT,
        /** Its hypervisor hides the PCI switches, and gives the devices of each switch one bus. */
        SWITCH_PER_BUS
    }

    private static final Set<Trait> PLAIN = Set.of();
    private static final Set<Trait> DIRECT = Set.of(Trait.GPUDIRECT);
    private static final Set<Trait> FLAT = Set.of(Trait.GPUDIRECT, Trait.SWITCH_PER_BUS);

    private static final Map<String, String> NOTHING = Map.of();
    private static final Map<String, String> P4 =
            Map.of("NCCL_BUFFSIZE", "8388608", "NCCL_P2P_NET_CHUNKSIZE", "524288");
    private static final Map<String, String> P5 = join(
            P4,
            Map.of(
                    "NCCL_NVLS_CHUNKSIZE", "524288",
                    "NCCL_NVLSTREE_MAX_CHUNKSIZE", "524288",
                    "NCCL_NET_FORCE_FLUSH", "0"));
    private static final Map<String, String> P5EN = join(P5, Map.of("NCCL_NETDEVS_POLICY", "max:1"));
    private static final Map<String, String> CRAY = Map.of("NCCL_CROSS_NIC", "1", "NCCL_NET_GDR_LEVEL", "PHB");

    /** The first row that matches counts. */
    private static final List<Platform> TABLE = List.of(
            new Platform("p3dn\\..*", Fabric.EFA, 150, Protocol.TAGGED, PLAIN, NOTHING),
            new Platform("p4de?\\.24xlarge", Fabric.EFA, 75, Protocol.TAGGED, FLAT, P4),
            new Platform("p5\\.4xlarge|g5\\.48xlarge", Fabric.EFA, 75, Protocol.TAGGED, PLAIN, NOTHING),
            new Platform("p5e?\\..*", Fabric.EFA, 75, Protocol.WRITE, DIRECT, P5),
            new Platform("(p5en|p6-b200)\\..*", Fabric.EFA, 35, Protocol.WRITE, DIRECT, P5EN),
            new Platform("p([6-9]|[0-9]{2})[a-z0-9-]*\\..*", Fabric.EFA, 35, Protocol.WRITE, DIRECT, P5),
            new Platform("g7e\\.8xlarge", Fabric.EFA, 35, Protocol.TAGGED, PLAIN, P4),
            new Platform("g7e\\.(12|24|48)xlarge", Fabric.EFA, 35, Protocol.WRITE, DIRECT, P4),
            new Platform(".*", Fabric.EFA, 75, null, PLAIN, NOTHING),
            new Platform("hpe.cray.ex.*", Fabric.CXI, 0, Protocol.TAGGED, DIRECT, CRAY));

    static Platform of(String product, Fabric fabric) {
        return TABLE.stream()
                .filter(row -> row.fabric == fabric && product.matches("(?i)" + row.products))
                .findFirst()
                .orElseGet(() -> new Platform(".*", fabric, 0, null, PLAIN, NOTHING));
    }

    private static Map<String, String> join(Map<String, String> some, Map<String, String> more) {
        Map<String, String> all = new HashMap<>(some);
        all.putAll(more);
        return Map.copyOf(all);
    }
}
