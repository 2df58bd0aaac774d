package dev.ringway.ofi.connection;

import java.util.function.Consumer;

/**
 * Accepts connections from any peer that has its {@link ListenerAddress}. The connections stay open after it closes.
 */
public final class Listener implements AutoCloseable {
    private final Endpoint endpoint;
    private final ListenerAddress listenerAddress;
    final Consumer<Inbound> taker;

    Listener(Endpoint endpoint, ListenerAddress listenerAddress, Consumer<Inbound> taker) {
        this.endpoint = endpoint;
        this.listenerAddress = listenerAddress;
        this.taker = taker;
    }

    public ListenerAddress listenerAddress() {
        return listenerAddress;
    }

    /** Refuses further connections. None is taken after this returns. */
    @Override
    public void close() {
        synchronized (endpoint) {
            endpoint.listeners.remove(listenerAddress.listener);
        }
    }
}
