package dev.ringway.internal.backend;

import dev.ringway.spi.Work;

/** The calls of one {@link StreamBackend#enqueue}. */
public interface StreamWork extends Work {
    /** Returns whether they are on their stream, so that later work follows them. */
    boolean isEnqueued();
}
