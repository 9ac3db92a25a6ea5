package dev.tracevault.text;

import java.io.IOException;

/** Text that cannot be read as it is. The message says where and what to do, and quotes no value. */
public final class BadTextException extends IOException {
    private static final long serialVersionUID = 1;

    public BadTextException(String message) {
        super(message);
    }
}
