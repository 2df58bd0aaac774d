package dev.ringway.natives.backend;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import java.util.List;

/** An error that a native library returned. The message names the function and gives the library's own words. */
public final class LibraryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LibraryException(String message) {
        super(message);
    }

    /** Returns this error as a group's failure that names a rank. */
    public CollectiveException blaming(int rank) {
        return new CollectiveException(Reason.BACKEND, List.of(rank), "on rank " + rank + ", " + getMessage(), this);
    }
}
