/** The implementations of the public interfaces, and the life of a group: creation, split, shrink and close. */
@NullMarked
package dev.ringway.internal.group;

import org.jspecify.annotations.NullMarked;
