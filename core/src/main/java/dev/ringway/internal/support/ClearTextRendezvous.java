package dev.ringway.internal.support;

import dev.ringway.Rendezvous;

/**
 * A rendezvous that crosses the network unencrypted, as PyTorch's store does. With TLS it is not given the job's token.
 */
public interface ClearTextRendezvous extends Rendezvous {}
