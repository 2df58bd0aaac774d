package dev.ringway.internal.backend;

/** The side of a stream that only a {@link Witness} sees. It is a class so that its method need not be public. */
public abstract class Witnessed {
    protected Witnessed() {}

    protected abstract void admit(Witness witness);
}
