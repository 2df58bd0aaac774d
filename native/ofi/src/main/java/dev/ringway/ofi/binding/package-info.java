/**
 * libfabric 1.17 to 2.x, as Java calls it: its numbers, its inline functions, the cards that it finds, and one open
 * endpoint on a card. Nothing here knows of connections.
 */
@NullMarked
package dev.ringway.ofi.binding;

import org.jspecify.annotations.NullMarked;
