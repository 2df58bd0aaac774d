/** The buffer that MPJ Express has its programs give to {@code Pack} and {@code Unpack}. */
@NullMarked
package mpjbuf;

import org.jspecify.annotations.NullMarked;
