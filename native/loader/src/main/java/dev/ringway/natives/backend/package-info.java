/**
 * What the UCC and MPI back ends share. A library is described by a {@link dev.ringway.natives.backend.Communicator},
 * which posts operations on raw addresses, and {@link dev.ringway.natives.backend.NativeBackend} turns it into a back
 * end.
 */
@NullMarked
package dev.ringway.natives.backend;

import org.jspecify.annotations.NullMarked;
