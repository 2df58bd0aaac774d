/**
 * The back end for NCCL and RCCL, which have one C interface. {@code RankCapabilities} decides whether the ranks can
 * use it, {@code Communicator} keeps the handle safe, {@code CallTranslator} turns calls into NCCL's, and {@code
 * NcclBatch} follows them.
 */
@NullMarked
package dev.ringway.gpu.internal;

import org.jspecify.annotations.NullMarked;
