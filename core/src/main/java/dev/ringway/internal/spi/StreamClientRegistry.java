package dev.ringway.internal.spi;

/**
 * Lets a group register with a GPU stream, so that {@link DeviceStream#synchronize} can throw the group's failure. It
 * is a class and not an interface, so that its method need not be public.
 */
public abstract class StreamClientRegistry {
    protected StreamClientRegistry() {}

    protected abstract void register(StreamClient client);
}
