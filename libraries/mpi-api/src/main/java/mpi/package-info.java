/**
 * MPI for Java, over Ringway. Start at {@link mpi.MPI}.
 *
 * <p>The package speaks two dialects. Methods such as {@code getRank} and {@code allReduce} are those of Open MPI's
 * Java bindings. Methods such as {@code Rank} and {@code Allreduce} are those of mpiJava 1.2 and MPJ Express, in which
 * an offset follows each array. A program may mix them. Parameters mean what they mean in the MPI standard.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
