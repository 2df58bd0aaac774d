package dev.ringway.internal.spi;

import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;

/** Replaces a library that cannot be used. It supports no call, so the engine runs them all. */
public final class UnavailableBackend implements Backend {
    @Override
    public boolean supports(Call call) {
        return false;
    }

    @Override
    public Work start(Call call) {
        throw new IllegalStateException("no library takes " + call);
    }

    @Override
    public void abort() {}

    @Override
    public void close() {}
}
