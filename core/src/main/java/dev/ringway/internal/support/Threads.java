package dev.ringway.internal.support;

/** Builds Ringway's own threads. */
public final class Threads {
    private Threads() {}

    /** Returns a builder of threads that neither keep the JVM alive nor hold on to their creator's thread locals. */
    public static Thread.Builder.OfPlatform daemon(String name) {
        return Thread.ofPlatform().name(name).daemon().inheritInheritableThreadLocals(false);
    }
}
