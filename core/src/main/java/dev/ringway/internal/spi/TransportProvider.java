package dev.ringway.internal.spi;

import dev.ringway.internal.support.Variables;
import java.util.ServiceLoader;

/** A transport outside the core, found by {@link ServiceLoader}. Making a provider loads no native library. */
public interface TransportProvider {
    /** Returns its name in {@code RINGWAY_TRANSPORT}. */
    String name();

    /**
     * Opens the transport for one rank of a job.
     *
     * @throws RuntimeException saying why, if it cannot be used on this host
     */
    Transport open(Variables variables);
}
