package dev.tracevault.seal.internal;

import java.io.OutputStream;

/** Where sealed or unsealed bytes are written. */
public interface Destination {
    /** Discards everything, for when a file is only checked. */
    Destination NOWHERE = position -> OutputStream.nullOutputStream();

    /** A stream that writes from this position on. */
    OutputStream at(long position);

    /** Whether any thread may write at any position. Otherwise one thread must write everything in order. */
    default boolean takesAnyOrder() {
        return true;
    }

    static Destination of(OutputStream out) {
        return new Destination() {
            @Override
            public OutputStream at(long position) {
                return out;
            }

            @Override
            public boolean takesAnyOrder() {
                return false;
            }
        };
    }
}
