/** How Ringway speaks to people: the log, and the wording of ranks, sizes and times. */
@NullMarked
package dev.ringway.internal.text;

import org.jspecify.annotations.NullMarked;
