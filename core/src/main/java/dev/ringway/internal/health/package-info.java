/** What the layers above need of failure detection: failures, stalls, and the interface by which they are reported. */
@NullMarked
package dev.ringway.internal.health;

import org.jspecify.annotations.NullMarked;
