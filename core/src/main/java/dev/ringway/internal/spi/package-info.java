/** What Ringway's own back ends and transports use beyond the public {@link dev.ringway.spi}. No promise covers it. */
@NullMarked
package dev.ringway.internal.spi;

import org.jspecify.annotations.NullMarked;
