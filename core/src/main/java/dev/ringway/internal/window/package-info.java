/**
 * One-sided access to other ranks' memory. A part that can be mapped is reached with loads and stores, and any other
 * through requests that a thread of its owner serves.
 */
@NullMarked
package dev.ringway.internal.window;

import org.jspecify.annotations.NullMarked;
