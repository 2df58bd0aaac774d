package dev.ringway.ofi.binding;

/** A failure of libfabric, of a peer, or of the caller. The message names the peer and has the provider's own text. */
public final class FabricException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Where the fault lies. */
    public enum Origin {
        /** This host: its cards, its limits or its libfabric. */
        HOST,
        /** The peer, or the network path to it. */
        PEER,
        /** The caller, who has asked for something impossible. */
        CALLER
    }

    private final Origin origin;

    public FabricException(Origin origin, String message) {
        super(message);
        this.origin = origin;
    }

    public Origin origin() {
        return origin;
    }

    /** Returns the same failure, with the task that it interrupted added to the message. */
    public FabricException during(String task) {
        return new FabricException(origin, task + ": " + getMessage());
    }
}
