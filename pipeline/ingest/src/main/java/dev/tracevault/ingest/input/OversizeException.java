package dev.tracevault.ingest.input;

import dev.tracevault.model.TracevaultException;

/** An input is past a limit. It is unchecked, as decoders keep the start of an input that is merely damaged. */
public final class OversizeException extends TracevaultException {
    private static final long serialVersionUID = 1;

    private final String reason;

    OversizeException(String reason) {
        super("an input is refused: " + reason);
        this.reason = reason;
    }

    /** For showing under the input's name. */
    public String reason() {
        return reason;
    }
}
