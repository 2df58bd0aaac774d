package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.binding.Rail;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a sender needs to connect to a {@link Listener}. Whoever holds it may do so, so it travels on a trusted channel.
 *
 * <pre>
 *  0 magic   4 version   5 length of the address   6 unused   8 hash of the provider and the protocol
 * 12 the endpoint's secret   20 the listener   28 the address of the first rail
 * </pre>
 */
public final class ListenerAddress {
    /** The size of the encoded address, which is that of NCCL's handle. */
    public static final int BYTES = 128;

    private static final int MAGIC = 0x52574f46;
    private static final byte VERSION = 2;

    final int provider;
    final long secret;
    final long listener;
    final byte[] address;

    ListenerAddress(int provider, long secret, long listener, byte[] address) {
        this.provider = provider;
        this.secret = secret;
        this.listener = listener;
        this.address = address;
    }

    /**
     * Reads what {@link #toBytes} wrote.
     *
     * @throws FabricException if it is something else
     */
    public static ListenerAddress of(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(bytes, BYTES));
        int length = Byte.toUnsignedInt(in.get(5));
        if (in.getInt(0) != MAGIC || length == 0 || length > Rail.MAX_ADDRESS_BYTES) {
            throw new FabricException(
                    Origin.CALLER,
                    "the peer's handle is not one of Ringway's, as it starts with "
                            + HexFormat.of().formatHex(in.array(), 0, 8) + "; every rank has to use the same plugin");
        }
        if (in.get(4) != VERSION) {
            throw new FabricException(
                    Origin.CALLER,
                    "the peer's handle has version " + in.get(4) + " and this rank's have " + VERSION
                            + "; every rank has to use the same release of Ringway");
        }
        byte[] address = new byte[length];
        in.get(28, address);
        return new ListenerAddress(in.getInt(8), in.getLong(12), in.getLong(20), address);
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(0, MAGIC)
                .put(4, VERSION)
                .put(5, (byte) address.length)
                .putInt(8, provider)
                .putLong(12, secret)
                .putLong(20, listener)
                .put(28, address)
                .array();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ListenerAddress that && secret == that.secret && listener == that.listener;
    }

    @Override
    public int hashCode() {
        return Objects.hash(secret, listener);
    }
}
