package dev.ringway.internal.backend;

import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;

/** Stands in for a library that cannot be used, and leaves every call to the engine. */
public final class Bystander implements Backend {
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
