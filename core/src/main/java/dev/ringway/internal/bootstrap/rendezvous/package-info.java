/**
 * How ranks find each other. Rank 0 publishes an invitation, and the others register with it and get the list of
 * members.
 */
@NullMarked
package dev.ringway.internal.bootstrap.rendezvous;

import org.jspecify.annotations.NullMarked;
