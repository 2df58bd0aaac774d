/** What the packages {@code mpi} and {@code mpjbuf} share. No promise covers it. */
@NullMarked
package mpi.internal;

import org.jspecify.annotations.NullMarked;
