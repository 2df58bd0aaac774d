/** What a back end implements. Providers are found by {@link java.util.ServiceLoader}. */
@NullMarked
package dev.ringway.spi;

import org.jspecify.annotations.NullMarked;
