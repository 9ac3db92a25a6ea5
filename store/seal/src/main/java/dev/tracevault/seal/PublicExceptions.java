package dev.tracevault.seal;

import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.seal.internal.SealKeyException;
import java.io.IOException;

/** Turns the exceptions of the internal packages into those that {@link Seal} promises. */
final class PublicExceptions {
    interface Read<T> {
        T run() throws IOException;
    }

    private PublicExceptions() {}

    static <T> T translating(Read<T> read) throws IOException {
        try {
            return read.run();
        } catch (SealDamageException e) {
            throw new DamagedFileException(e);
        } catch (SealKeyException e) {
            throw new WrongKeyException(e);
        }
    }
}
