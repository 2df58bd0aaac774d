/** The built-in back end: it runs plans, and matches point-to-point messages, over lanes. Nothing in it waits. */
@NullMarked
package dev.ringway.internal.engine;

import org.jspecify.annotations.NullMarked;
