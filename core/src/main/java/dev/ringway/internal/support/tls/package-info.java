/** TLS 1.3 from the JDK, over channels that do not block. */
@NullMarked
package dev.ringway.internal.support.tls;

import org.jspecify.annotations.NullMarked;
