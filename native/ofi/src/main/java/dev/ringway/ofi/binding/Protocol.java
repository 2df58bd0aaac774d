package dev.ringway.ofi.binding;

import dev.ringway.internal.support.Variables;
import java.util.Locale;
import java.util.Optional;

/** How a long message gets from the sender's buffer into the receiver's. Both ends have to use the same. */
public enum Protocol {
    /** A tagged send, which the provider matches with a posted receive. */
    TAGGED(Fi.TAGGED),
    /** An RDMA write with immediate data, to an address that the receiver has granted. */
    WRITE(Fi.RMA | Fi.WRITE | Fi.REMOTE_WRITE);

    /** What it needs of a provider, beside plain messages. */
    final long capabilities;

    Protocol(long capabilities) {
        this.capabilities = capabilities;
    }

    /** Returns the protocol that {@code RINGWAY_OFI_PROTOCOL} names, unless that leaves the choice open. */
    public static Optional<Protocol> requested(Variables variables) {
        // The second names are those that aws-ofi-nccl uses.
        return variables.parse("RINGWAY_OFI_PROTOCOL", "auto", name -> switch (name.toLowerCase(Locale.ROOT)) {
            case "auto" -> Optional.empty();
            case "tagged", "sendrecv" -> Optional.of(TAGGED);
            case "write", "rdma" -> Optional.of(WRITE);
            default -> throw new IllegalArgumentException("expected auto, tagged or write");
        });
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
