package dev.tracevault.ingest.input;

import dev.tracevault.model.Content;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads the start of an input ahead of its decoder. A failure only ends it early, as the decoder will report that. */
public final class FirstBytes {
    private FirstBytes() {}

    /** The input must be repeatable. */
    public static byte[] of(Input input, int maxBytes) {
        try (InputStream plain = PlainStream.of(input.original())) {
            return of(plain, maxBytes);
        } catch (IOException | OversizeException e) {
            return new byte[0];
        }
    }

    public static byte[] of(Content content, int maxBytes) {
        return of(new ContentStream(content), maxBytes);
    }

    private static byte[] of(InputStream in, int maxBytes) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[Input.HEAD_BYTES];
        for (int count = 0; count >= 0 && bytes.size() < maxBytes; ) {
            try {
                count = in.read(buffer, 0, Math.min(buffer.length, maxBytes - bytes.size()));
                bytes.write(buffer, 0, Math.max(count, 0));
            } catch (IOException e) {
                count = -1;
            }
        }
        return bytes.toByteArray();
    }
}
