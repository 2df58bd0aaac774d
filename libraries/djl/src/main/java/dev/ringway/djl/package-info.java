/** Data-parallel training for DJL, the Deep Java Library. Start at {@link dev.ringway.djl.DataParallel}. */
@NullMarked
package dev.ringway.djl;

import org.jspecify.annotations.NullMarked;
