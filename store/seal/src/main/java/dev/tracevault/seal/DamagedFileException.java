package dev.tracevault.seal;

import java.io.IOException;

/** A sealed file's bytes are not those that were sealed. */
public final class DamagedFileException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedFileException(IOException cause) {
        super(cause.getMessage(), cause);
    }
}
