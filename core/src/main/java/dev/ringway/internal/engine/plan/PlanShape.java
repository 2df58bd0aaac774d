package dev.ringway.internal.engine.plan;

import dev.ringway.spi.Operation;

/**
 * What a plan depends on, beside the rank and the topology.
 *
 * @param operation the collective
 * @param root its root, or 0
 * @param uneven whether the blocks differ in length
 * @param inPlace whether this rank's input and output share memory. Ranks may differ in this, so it changes no message.
 */
public record PlanShape(Operation operation, int root, boolean uneven, boolean inPlace) {}
