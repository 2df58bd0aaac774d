/**
 * Arrays that are spread over a group's ranks, on CPUs or GPUs, and the linear operators and solvers that work on them.
 *
 * <p>A {@link dev.ringway.arrays.Workspace} says where the work happens, a {@link dev.ringway.arrays.Layout} how an
 * array is cut, {@link dev.ringway.arrays.Operators} and {@link dev.ringway.arrays.Fourier} make operators, and {@link
 * dev.ringway.arrays.Solver} inverts them. A method that is called <i>collective</i> is called by every rank of the
 * workspace, in the same order, and may throw {@link dev.ringway.CollectiveException}; no other method communicates.
 * Arguments that do not fit throw {@link IllegalArgumentException} before anything is changed or sent. Where complex
 * numbers travel in a {@code double[]}, real and imaginary parts alternate.
 */
@NullMarked
package dev.ringway.arrays;

import org.jspecify.annotations.NullMarked;
