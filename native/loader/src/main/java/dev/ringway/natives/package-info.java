/**
 * What every binding to a C library shares: {@link dev.ringway.natives.Library} finds and loads it, {@link
 * dev.ringway.natives.Signals} keeps it from taking the JVM's signal handlers, and the rest describes C to Java.
 */
@NullMarked
package dev.ringway.natives;

import org.jspecify.annotations.NullMarked;
