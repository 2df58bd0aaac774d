package dev.ringway.internal.launch;

import java.util.SequencedMap;
import java.util.ServiceLoader;

/** An optional part of Ringway, found by {@link ServiceLoader}, that {@code ringway info} reports on. */
public interface Component {
    /**
     * Returns a text for each of some short names: "usable" with a version and a path, or "not usable" with why not and how
     * to get it. It throws nothing for a library that is missing.
     */
    SequencedMap<String, String> describe(Variables variables);
}
