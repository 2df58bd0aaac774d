/**
 * Opens NCCL or RCCL for a group. {@code RankCapabilities} decides whether the ranks can use it, and {@code Derivation}
 * how they get their communicator.
 */
@NullMarked
package dev.ringway.gpu.internal.provider;

import org.jspecify.annotations.NullMarked;
