package dev.tracevault.capture;

import dev.tracevault.model.Content;
import java.io.Closeable;
import java.io.IOException;

/** Opens a capture a second time, for the packets that must wait for those of a later file. */
public interface Reopener {
    /** The content from its start, and what closes it. */
    record Opened(Content content, Closeable closer) {}

    /** The capture's name, for messages. */
    String name();

    Opened open() throws IOException;
}
