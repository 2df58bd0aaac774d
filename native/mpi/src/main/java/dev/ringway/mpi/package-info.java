/**
 * The MPI back end, {@code RINGWAY_BACKEND=mpi}. {@link dev.ringway.mpi.Abi} holds what differs between MPI libraries,
 * {@link dev.ringway.mpi.Mpi} binds the functions, and {@link dev.ringway.mpi.MpiRuntime} starts and ends MPI.
 */
@NullMarked
package dev.ringway.mpi;

import org.jspecify.annotations.NullMarked;
