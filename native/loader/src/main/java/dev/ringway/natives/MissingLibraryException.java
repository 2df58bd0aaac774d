package dev.ringway.natives;

/** A native library, or a function of one, is missing. The message says what was tried and what to do. */
public final class MissingLibraryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MissingLibraryException(String message) {
        super(message);
    }
}
