package dev.tracevault.ingest.input;

import dev.tracevault.model.TracevaultException;
import java.nio.file.Path;

/**
 * A file was truncated while it was being read. The exception is unchecked so that decoders, which keep the start of a
 * damaged input, do not catch it.
 */
public final class ContentGoneException extends TracevaultException {
    private static final long serialVersionUID = 1;

    static final String REASON = "it was replaced, truncated or removed while it was being read, and its old content is"
            + " not in its folder; ingest it again, with its rotated copies";

    ContentGoneException(Path file) {
        super(file + ": " + REASON + ". Nothing was committed");
    }

    /** The message without the input's name. */
    public String reason() {
        return REASON;
    }
}
