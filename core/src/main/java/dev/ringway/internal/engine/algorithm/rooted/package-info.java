/**
 * The algorithms for broadcast, reduce, gather and scatter. In their costs, n is the number of ranks and m the bytes.
 */
@NullMarked
package dev.ringway.internal.engine.algorithm.rooted;

import org.jspecify.annotations.NullMarked;
