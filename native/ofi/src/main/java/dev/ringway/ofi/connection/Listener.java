package dev.ringway.ofi.connection;

import java.util.function.Consumer;

/** Takes the connections of whoever holds its {@link Invitation}. They outlive it. */
public final class Listener implements AutoCloseable {
    private final Endpoint endpoint;
    private final Invitation invitation;
    final Consumer<Inbound> taker;

    Listener(Endpoint endpoint, Invitation invitation, Consumer<Inbound> taker) {
        this.endpoint = endpoint;
        this.invitation = invitation;
        this.taker = taker;
    }

    public Invitation invitation() {
        return invitation;
    }

    /** Refuses further connections. None is taken after this returns. */
    @Override
    public void close() {
        synchronized (endpoint) {
            endpoint.listeners.remove(invitation.listener);
        }
    }
}
