package dev.tracevault.seal;

import java.io.IOException;

/** A sealed file's header is intact, but the key or passphrase that opens it is wrong or missing. */
public final class WrongKeyException extends IOException {
    private static final long serialVersionUID = 1;

    WrongKeyException(IOException cause) {
        super(cause.getMessage(), cause);
    }
}
