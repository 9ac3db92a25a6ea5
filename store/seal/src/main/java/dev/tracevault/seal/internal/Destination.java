package dev.tracevault.seal.internal;

import java.io.OutputStream;

/** Where a result goes. */
public interface Destination {
    /** Checking a file keeps nothing. */
    Destination NOWHERE = position -> OutputStream.nullOutputStream();

    /** A stream that writes from this position on. */
    OutputStream at(long position);

    /** Whether any thread may write anywhere. Otherwise one thread must write everything in order. */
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
