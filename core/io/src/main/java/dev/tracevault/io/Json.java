package dev.tracevault.io;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes the JSON that the server sends. Unlike the JSON in stored files, it is compact and keeps null fields. */
public final class Json {
    private Json() {}

    public static byte[] bytes(Object value) {
        try {
            return JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
