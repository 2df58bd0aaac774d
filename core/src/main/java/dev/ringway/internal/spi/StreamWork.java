package dev.ringway.internal.spi;

import dev.ringway.spi.Work;

/** The progress of one batch from {@link StreamBackend#enqueue}. */
public interface StreamWork extends Work {
    /** Returns whether the batch is on its stream, so that work which is enqueued later runs after it. */
    boolean isEnqueued();
}
