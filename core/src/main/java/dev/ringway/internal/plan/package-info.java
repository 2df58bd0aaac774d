/**
 * Plans: what one rank does in one collective, as rounds of steps over symbolic blocks. A plan knows no sizes, types or
 * transports.
 */
@NullMarked
package dev.ringway.internal.plan;

import org.jspecify.annotations.NullMarked;
