package dev.tracevault.ingest.format;

import dev.tracevault.capture.Reopener;
import dev.tracevault.ingest.input.OpenContent;
import java.io.IOException;

/** Opens a capture again, for the part of it that overlaps the next. */
record ReopenedCapture(Recognised capture) implements Reopener {
    @Override
    public String name() {
        return capture.input().name();
    }

    @Override
    public Opened open() throws IOException {
        OpenContent content = capture.input().open(bytes -> {});
        return new Opened(content, content);
    }
}
