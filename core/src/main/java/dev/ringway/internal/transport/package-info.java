/** What the engine needs from a transport. Each transport has a package of its own. */
@NullMarked
package dev.ringway.internal.transport;

import org.jspecify.annotations.NullMarked;
