/**
 * The network plugin that NCCL and RCCL load. The C library in {@code src/main/c} holds the tables and finds a JVM; its
 * calls come in at {@link dev.ringway.ncclnet.Entry}, and are served by {@link dev.ringway.ncclnet.Plugin}.
 */
@NullMarked
package dev.ringway.ncclnet;

import org.jspecify.annotations.NullMarked;
