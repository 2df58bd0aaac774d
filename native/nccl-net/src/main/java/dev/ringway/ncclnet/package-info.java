/**
 * The network plugin that NCCL and RCCL load. The C library in {@code src/main/c} holds the tables and finds a JVM; its
 * calls come in at {@link dev.ringway.ncclnet.Entry}, and are served by {@link dev.ringway.ncclnet.Plugin}.
 * {@link dev.ringway.ncclnet.Network} finds the devices, and {@link dev.ringway.ncclnet.Topology} decides how NCCL is
 * told of them. The tuner, in {@code src/main/c/tuner}, is a library of its own with no Java in it.
 */
@NullMarked
package dev.ringway.ncclnet;

import org.jspecify.annotations.NullMarked;
