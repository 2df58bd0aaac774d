/**
 * Lets a Java rank join a PyTorch job whose back end is {@code ringway}. The Python package's own Java side lives here
 * too.
 */
@NullMarked
package dev.ringway.torch;

import org.jspecify.annotations.NullMarked;
