/** The arithmetic of reductions. The loops of the built-in operators are generated from {@code src/build}. */
@NullMarked
package dev.ringway.internal.kernel;

import org.jspecify.annotations.NullMarked;
