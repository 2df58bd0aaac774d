/** How ranks find each other: rank 0 publishes an invitation, and the others enrol with it and get the roster. */
@NullMarked
package dev.ringway.internal.rendezvous;

import org.jspecify.annotations.NullMarked;
