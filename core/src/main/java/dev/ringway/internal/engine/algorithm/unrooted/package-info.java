/** The algorithms for the collectives that have no root. In their costs, n is the number of ranks and m the bytes. */
@NullMarked
package dev.ringway.internal.engine.algorithm.unrooted;

import org.jspecify.annotations.NullMarked;
