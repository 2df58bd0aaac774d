/** Opens the lanes between the ranks of a group. Each transport has a package of its own. */
@NullMarked
package dev.ringway.internal.transport;

import org.jspecify.annotations.NullMarked;
