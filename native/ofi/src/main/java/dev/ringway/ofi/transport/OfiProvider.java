package dev.ringway.ofi.transport;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.spi.TransportProvider;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.FabricException;
import java.util.List;

/** Offers {@code RINGWAY_TRANSPORT=ofi}. */
public final class OfiProvider implements TransportProvider {
    static final String NAME = "ofi";

    /** Called by the service loader. */
    public OfiProvider() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Transport open(Variables variables) {
        try {
            return new OfiTransport(variables);
        } catch (MissingLibraryException | FabricException e) {
            throw new CollectiveException(
                    Reason.BACKEND, List.of(), "RINGWAY_TRANSPORT names ofi, but " + e.getMessage(), e);
        }
    }
}
