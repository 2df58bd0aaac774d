/** What Ringway's own back ends get and give beyond the public {@link dev.ringway.spi}. No promise covers it. */
@NullMarked
package dev.ringway.internal.backend;

import org.jspecify.annotations.NullMarked;
