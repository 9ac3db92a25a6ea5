package dev.tracevault.ingest.internal;

import dev.tracevault.capture.internal.Reopener;
import dev.tracevault.capture.internal.framing.CaptureFormat;
import dev.tracevault.ingest.internal.input.ContentStream;
import dev.tracevault.ingest.internal.input.Input;
import dev.tracevault.ingest.internal.input.OpenContent;
import dev.tracevault.ingest.internal.input.ReadAhead;
import dev.tracevault.model.internal.Content;
import java.io.IOException;

/** Opens a capture again, unless rotation has given its name to another file. */
record ReopenedCapture(Recognised capture) implements Reopener {
    @Override
    public String name() {
        return capture.input().name();
    }

    @Override
    public Opened open() throws IOException {
        try (OpenContent content = capture.input().open(bytes -> {})) {
            Content start = new ReadAhead(content, Input.HEAD_BYTES).start();
            byte[] head = new ContentStream(start).readNBytes(Input.HEAD_BYTES);
            if (CaptureFormat.of(head)
                    .filter(format -> format.startMicros(head) == capture.startMicros())
                    .isEmpty()) {
                throw new IOException("it has been replaced");
            }
        }
        OpenContent content = capture.input().open(bytes -> {});
        return new Opened(content, content);
    }
}
