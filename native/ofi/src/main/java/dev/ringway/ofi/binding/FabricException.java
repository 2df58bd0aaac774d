package dev.ringway.ofi.binding;

/** A failure of libfabric, of a peer, or of the caller. The message names the peer and has the provider's own text. */
public final class FabricException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Where the fault lies. */
    public enum Origin {
        /** This host: its cards, its limits or its libfabric. */
        HOST,
        /** The peer, or the way to it. */
        PEER,
        /** The caller, who asked for what cannot be done. */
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

    /** Returns the same failure, as that of some larger task. */
    public FabricException during(String task) {
        return new FabricException(origin, task + ": " + getMessage());
    }
}
