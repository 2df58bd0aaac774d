/**
 * The protocols by which a group's members change: shrink, grow, agree, and a late rank's side of a grow. They block
 * their caller, but only through a {@link dev.ringway.internal.membership.Waiter} and a group's collectives, so the
 * simulator runs them too.
 */
@NullMarked
package dev.ringway.internal.membership;

import org.jspecify.annotations.NullMarked;
