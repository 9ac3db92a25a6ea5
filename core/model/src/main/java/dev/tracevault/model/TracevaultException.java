package dev.tracevault.model;

/** A failure that the user can act on. The message says what and where, and holds no key or protected value. */
public class TracevaultException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public TracevaultException(String message) {
        super(message);
    }

    public TracevaultException(String message, Throwable cause) {
        super(message, cause);
    }
}
