/** Data-parallel training for DJL, the Deep Java Library. */
@NullMarked
package dev.ringway.djl;

import org.jspecify.annotations.NullMarked;
