/** The engine's transport {@code ofi}, and its rows in {@code ringway info}. */
@NullMarked
package dev.ringway.ofi.transport;

import org.jspecify.annotations.NullMarked;
