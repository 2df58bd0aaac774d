package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One network card as one provider drives it: an entry of {@code fi_getinfo}. Immutable. */
public final class Card {
    /** The longest message, whatever the provider allows. NCCL counts in an {@code int}. */
    private static final long MAX_BYTES = 1L << 30;

    private final MemorySegment info;
    private final String provider;
    private final Fabric fabric;
    private final Protocol protocol;
    private final String name;
    private final @Nullable InetAddress address;
    private final @Nullable String busId;
    private final long bitsPerSecond;
    private final long maxBytes;
    private final long injectBytes;
    private final long maxReceives;
    private final int tagBits;
    private final long immediateBytes;
    private final boolean isThreadSafe;
    private final int registrationMode;
    private final boolean reachesGpus;

    @SuppressWarnings("restricted")
    Card(long entry, Protocol protocol, boolean reachesGpus) {
        long domain = Field.INFO_DOMAIN.of(entry);
        long endpoint = Field.INFO_ENDPOINT.of(entry);
        long nic = Field.INFO_NIC.of(entry);
        long link = nic == 0 ? 0 : Field.NIC_LINK.of(nic);
        long limit = Field.ENDPOINT_MAX_BYTES.of(endpoint);
        this.info = MemorySegment.ofAddress(Libfabric.copyInfo(entry))
                .reinterpret(Arena.ofAuto(), copy -> Libfabric.freeInfo(copy.address()));
        this.provider = C.string(Field.FABRIC_PROVIDER.of(Field.INFO_FABRIC.of(entry)));
        this.fabric = Fabric.of(provider);
        this.protocol = protocol;
        this.name = C.string(Field.DOMAIN_NAME.of(domain));
        this.address = addressOf(entry);
        this.busId = nic == 0 ? null : busIdOf(Field.NIC_BUS.of(nic));
        this.bitsPerSecond = link == 0 ? 0 : Field.LINK_SPEED.of(link);
        this.maxBytes = limit < 0 ? MAX_BYTES : Math.min(limit, MAX_BYTES);
        this.injectBytes = Field.TX_INJECT_SIZE.of(Field.INFO_TX.of(entry));
        this.maxReceives = Field.RX_SIZE.of(Field.INFO_RX.of(entry));
        this.tagBits = Long.SIZE - Long.numberOfLeadingZeros(Field.ENDPOINT_TAG_FORMAT.of(endpoint));
        this.immediateBytes = Field.DOMAIN_IMMEDIATE_SIZE.of(domain);
        this.isThreadSafe = Field.DOMAIN_THREADING.of(domain) == Fi.THREAD_SAFE;
        this.registrationMode = (int) Field.DOMAIN_MR_MODE.of(domain);
        this.reachesGpus = reachesGpus;
    }

    private static @Nullable InetAddress addressOf(long entry) {
        long source = Field.INFO_SOURCE.of(entry);
        long format = Field.INFO_ADDRESS_FORMAT.of(entry);
        if (source == 0 || (format != Fi.SOCKADDR_IN && format != Fi.SOCKADDR_IN6)) {
            return null;
        }
        try {
            // sin_addr follows the family and the port, and sin6_addr the flow label too.
            return InetAddress.getByAddress(
                    (format == Fi.SOCKADDR_IN ? C.at(source + 4, 4) : C.at(source + 8, 16)).toArray(JAVA_BYTE));
        } catch (UnknownHostException e) {
            throw new AssertionError("4 and 16 bytes are addresses", e);
        }
    }

    private static @Nullable String busIdOf(long bus) {
        return bus == 0 || Field.BUS_TYPE.of(bus) != Fi.BUS_PCI
                ? null
                : "%04x:%02x:%02x.%x"
                        .formatted(
                                Field.BUS_DOMAIN.of(bus),
                                Field.BUS_NUMBER.of(bus),
                                Field.BUS_DEVICE.of(bus),
                                Field.BUS_FUNCTION.of(bus));
    }

    /** Returns the provider with its layers, such as {@code efa} or {@code verbs;ofi_rxm}. */
    public String provider() {
        return provider;
    }

    public Fabric fabric() {
        return fabric;
    }

    /** Returns whether ofi_rxm makes its reliable datagrams, which copies short messages through buffers of its own. */
    public boolean usesRxm() {
        return provider.contains("ofi_rxm");
    }

    /** Returns the protocol that this entry was asked to serve. */
    public Protocol protocol() {
        return protocol;
    }

    /** Returns the name of libfabric's domain, such as {@code mlx5_0} or {@code eth0}. */
    public String name() {
        return name;
    }

    /** Returns its IP address, if the provider goes by one. */
    public @Nullable InetAddress address() {
        return address;
    }

    public boolean isLoopback() {
        return address != null && address.isLoopbackAddress();
    }

    /** Returns whether it is an interface of the kernel's own IP stack, rather than a card that libfabric drives. */
    public boolean isInterface() {
        return address != null && provider.matches("(tcp|net|udp|sockets)(;.*)?");
    }

    /** Returns its PCI address, such as {@code 0000:3b:00.0}, if the provider tells. */
    public @Nullable String busId() {
        return busId;
    }

    /** Returns the speed of its link, or 0 if the provider does not tell. */
    public long bitsPerSecond() {
        return bitsPerSecond;
    }

    public long maxBytes() {
        return maxBytes;
    }

    /** Returns the most bytes that a send can copy at once, with no completion to wait for. */
    public long injectBytes() {
        return injectBytes;
    }

    /** Returns how many receives an endpoint may have posted. */
    public long maxReceives() {
        return maxReceives;
    }

    /** Returns the provider's variable for {@link #maxReceives}. */
    public String receiveSizeVariable() {
        return fabric == Fabric.CXI
                ? "FI_CXI_DEFAULT_RX_SIZE"
                : "FI_" + provider.replaceFirst(".*;", "").toUpperCase(Locale.ROOT) + "_RX_SIZE";
    }

    /** Returns how many bytes of immediate data a send or a write can carry. */
    public long immediateBytes() {
        return immediateBytes;
    }

    /** Returns whether one thread may register memory while another moves data. */
    public boolean isThreadSafe() {
        return isThreadSafe;
    }

    public int tagBits() {
        return tagBits;
    }

    /** Returns whether the provider claims to reach GPU memory. */
    public boolean reachesGpus() {
        return reachesGpus;
    }

    /** Returns whether even host memory has to be registered. */
    public boolean registersHostMemory() {
        return demands(Fi.MR_LOCAL) || protocol == Protocol.WRITE;
    }

    boolean demands(int mode) {
        return (registrationMode & mode) != 0;
    }

    /** Returns the entry, which lives as long as this card is reachable. */
    long info() {
        return info.address();
    }

    @Override
    public String toString() {
        return name + " (" + provider + ")";
    }
}
