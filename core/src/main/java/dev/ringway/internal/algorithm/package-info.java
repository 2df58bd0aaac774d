/**
 * The algorithms, and the cost model that chooses among them. In their headings n is the number of ranks and m the
 * bytes of the larger buffer.
 *
 * <p>Every plan keeps one rule: no rank finishes before it has heard, directly or through others, from every rank.
 * Messages carry the call's signature, so no rank returns from a call on which the ranks disagree.
 */
@NullMarked
package dev.ringway.internal.algorithm;

import org.jspecify.annotations.NullMarked;
