package dev.tracevault.seal.internal;

import java.io.IOException;

/** A sealed file's bytes are not those that were sealed. The public API reports it as {@code DamagedFileException}. */
public final class SealDamageException extends IOException {
    private static final long serialVersionUID = 1;

    private SealDamageException(String message) {
        super(message);
    }

    static SealDamageException notSealed() {
        return new SealDamageException("it is not a sealed file, or its start is damaged");
    }

    static SealDamageException of(String how) {
        return new SealDamageException("it is damaged: " + how + "; get another copy");
    }

    static SealDamageException cutOrExtended() {
        return of("its end is not the one that was sealed, so it was cut short, added to or altered");
    }

    static SealDamageException inPart(long number) {
        return number == Parts.INDEX
                ? cutOrExtended()
                : of("part " + number + " was altered, moved or taken from another file");
    }
}
