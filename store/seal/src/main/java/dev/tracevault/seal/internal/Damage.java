package dev.tracevault.seal.internal;

import dev.tracevault.seal.DamagedFileException;

/** The ways in which a sealed file can be damaged. */
final class Damage {
    private Damage() {}

    static DamagedFileException of(String how) {
        return new DamagedFileException("it is damaged: " + how + "; get another copy");
    }

    static DamagedFileException cutOrExtended() {
        return of("its end is not the one that was sealed, so it was cut short, added to or altered");
    }

    static DamagedFileException inPart(long number) {
        return number == Parts.INDEX
                ? cutOrExtended()
                : of("part " + number + " was altered, moved or taken from another file");
    }
}
