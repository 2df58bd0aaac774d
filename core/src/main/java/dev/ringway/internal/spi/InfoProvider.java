package dev.ringway.internal.spi;

import dev.ringway.internal.support.Variables;
import java.util.SequencedMap;
import java.util.ServiceLoader;

/** An optional part of Ringway, found by {@link ServiceLoader}, that {@code ringway info} reports on. */
public interface InfoProvider {
    /**
     * Returns a text for each of some short names: "usable" with a version and a path, or "not usable" with why not and
     * how to get it. It throws nothing for a library that is missing.
     */
    SequencedMap<String, String> describe(Variables variables);
}
