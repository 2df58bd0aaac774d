package dev.ringway.internal.engine.plan;

/**
 * The cost model: what a round takes, in microseconds. It rests only on facts that are equal on all ranks. The
 * constants are rounded from two-rank timings, and matter only through the sizes at which the choice changes.
 */
public final class CostModel {
    /** A kind of link: the delay of a round, and the work for each message and for each byte that a rank sends. */
    public record Link(double latency, double perMessage, double perByte) {
        public static final Link SHARED_MEMORY = new Link(0.15, 0.05, 1 / 12e3);
        public static final Link LOOPBACK_TCP = new Link(6, 6, 1 / 2.5e3);
        public static final Link NETWORK = new Link(20, 5, 1 / 1.5e3);

        /** Returns this link for ranks that take turns on a CPU, so that each round waits for the scheduler. */
        public Link oversubscribed() {
            return new Link(latency + 5, perMessage, perByte);
        }

        double round(double messages, double bytes) {
            return latency * Math.max(1, messages - PEERS_AT_ONCE) + messages * perMessage + bytes * perByte;
        }
    }

    /** Past this many peers, each costs a round: it takes connections and buffers, which a large job cannot spare. */
    private static final int PEERS_AT_ONCE = 16;

    /** The most scratch memory that a plan may use, and likewise each of the two staging buffers. */
    private static final long SCRATCH_BYTES = 4 << 20;

    private static final double REDUCE_PER_BYTE = 1 / 60e3;

    private final Topology topology;
    private final Link within;
    private final Link between;

    public CostModel(Topology topology, Link withinHost, Link betweenHosts) {
        this.topology = topology;
        this.within = withinHost;
        this.between = hosts() > 1 ? betweenHosts : withinHost;
    }

    public Topology topology() {
        return topology;
    }

    /** Returns the longest block of one tile: small enough to stay in cache, large enough to hide a round's delay. */
    private long blockBytes() {
        return hosts() > 1 ? 1 << 20 : 512 << 10;
    }

    /** Returns the longest block of a tile of which a rank holds some in scratch memory: a power of two. */
    public long blockBytes(int slots) {
        return Math.clamp(Long.highestOneBit(SCRATCH_BYTES / Math.max(slots, 1)), 256, blockBytes());
    }

    public int ranks() {
        return topology.size();
    }

    public int hosts() {
        return topology.hosts().size();
    }

    /** Returns the rounds in which something can double until it reaches {@code count}. */
    public static int log2(int count) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(count - 1);
    }

    /** A round within each host. */
    public double local(double messages, double bytes) {
        return within.round(messages, bytes);
    }

    /** A round in which one rank of each host uses the network. */
    public double remote(double messages, double bytes) {
        return between.round(messages, bytes);
    }

    /** A round in which all ranks use the network, and those of a host share its bandwidth. */
    public double global(double messages, double bytes) {
        return between.round(messages, hosts() > 1 ? bytes * topology.largestHost() : bytes);
    }

    /** A pass over local memory that reduces or copies it. */
    public double compute(double bytes) {
        return bytes * REDUCE_PER_BYTE;
    }

    /** A pipeline of some hops, through which the bytes flow a tile at a time. */
    public double pipeline(int hops, double bytes) {
        double tile = Math.min(bytes, (double) blockBytes());
        int remoteHops = Math.min(hops, hosts() - 1);
        return remoteHops * remote(1, tile)
                + (hops - remoteHops) * local(1, tile)
                + remote(0, bytes - tile)
                - remote(0, 0);
    }
}
