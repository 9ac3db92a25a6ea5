package dev.tracevault.model;

import java.time.Instant;

/** Converts between instants and microseconds since 1970, which is how tables hold times. */
public final class Micros {
    private Micros() {}

    public static long of(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    public static Instant toInstant(long micros) {
        return Instant.ofEpochSecond(Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000L);
    }
}
