/** A key-value store that speaks the protocol of PyTorch's TCPStore, as client and as server. */
@NullMarked
package dev.ringway.internal.bootstrap.store;

import org.jspecify.annotations.NullMarked;
