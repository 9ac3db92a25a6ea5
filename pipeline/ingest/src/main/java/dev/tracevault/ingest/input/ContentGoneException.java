package dev.tracevault.ingest.input;

import dev.tracevault.model.TracevaultException;
import java.nio.file.Path;

/** A file was truncated under its reader. It is unchecked, as decoders keep the start of an input that is merely damaged. */
public final class ContentGoneException extends TracevaultException {
    private static final long serialVersionUID = 1;

    static final String REASON = "it was replaced, truncated or removed while it was being read, and its old content is"
            + " not in its folder; ingest it again, with its rotated copies";

    ContentGoneException(Path file) {
        super(file + ": " + REASON + ". Nothing was committed");
    }

    /** For showing under the input's name. */
    public String reason() {
        return REASON;
    }
}
