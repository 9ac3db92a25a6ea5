package dev.tracevault.seal;

import java.io.IOException;

/** The bytes are not those that were sealed. */
public final class DamagedFileException extends IOException {
    private static final long serialVersionUID = 1;

    public DamagedFileException(String message) {
        super(message);
    }
}
