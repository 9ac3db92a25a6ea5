package dev.tracevault.seal.internal;

import java.io.IOException;

/** The key that opens a sealed file is not available. The public API reports it as {@code WrongKeyException}. */
public final class SealKeyException extends IOException {
    private static final long serialVersionUID = 1;

    SealKeyException(String message) {
        super(message);
    }
}
