/**
 * The back end for NCCL and RCCL, which have one C interface. {@code CallTranslator} turns calls into NCCL's, and
 * {@code NcclBatch} follows them.
 */
@NullMarked
package dev.ringway.gpu.internal;

import org.jspecify.annotations.NullMarked;
