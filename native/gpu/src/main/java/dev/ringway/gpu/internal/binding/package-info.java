/** The functions and structures of NCCL and RCCL, and the release that each first appears in. */
@NullMarked
package dev.ringway.gpu.internal.binding;

import org.jspecify.annotations.NullMarked;
