package dev.ringway.internal.watch;

import org.jspecify.annotations.Nullable;

/** What a rank has called. Any thread may read it while the rank works. */
public interface Journal {
    /** A collective that was started. */
    record Entry(long signature, String description) {}

    /** Returns how many collectives have been started. */
    long started();

    /** Returns a collective by its number, from 1, or null if it is yet to come or forgotten. */
    @Nullable
    Entry entry(long call);

    /** Returns a phrase such as "in call 41, barrier(), at Main.java:12". */
    String whereabouts();
}
