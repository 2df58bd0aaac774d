package mpjbuf;

import java.io.Serial;

/** Programs for MPJ Express catch this around the methods of {@link Buffer}, which never throw it here. */
public class BufferException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    /** Makes an exception. */
    public BufferException(String message) {
        super(message);
    }
}
