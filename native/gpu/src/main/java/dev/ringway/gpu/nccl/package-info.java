/** What is particular to NCCL and RCCL: their memory, and sharing a group with PyTorch. Collectives need none of it. */
@NullMarked
package dev.ringway.gpu.nccl;

import org.jspecify.annotations.NullMarked;
