/**
 * The list of algorithms, and the choice among them. Where an algorithm states its cost, n is the number of ranks and m
 * is the size in bytes of the larger buffer.
 *
 * <p>Every plan keeps one rule: no rank finishes before it has heard, directly or through others, from every rank.
 * Messages carry the call's signature, so no rank returns from a call on which the ranks disagree.
 */
@NullMarked
package dev.ringway.internal.engine.algorithm;

import org.jspecify.annotations.NullMarked;
