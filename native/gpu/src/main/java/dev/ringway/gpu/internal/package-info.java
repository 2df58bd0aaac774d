/**
 * The back end for NCCL and RCCL, which have one C interface. {@code Census} decides whether the ranks can use it, {@code
 * Communicator} keeps the handle safe, {@code Translator} turns calls into NCCL's, and {@code Flight} follows them.
 */
@NullMarked
package dev.ringway.gpu.internal;

import org.jspecify.annotations.NullMarked;
