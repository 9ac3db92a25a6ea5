package dev.tracevault.ingest.input;

import dev.tracevault.model.TracevaultException;

/**
 * An input is past a limit. The exception is unchecked so that decoders, which keep the start of a damaged input, do
 * not catch it.
 */
public final class OversizeException extends TracevaultException {
    private static final long serialVersionUID = 1;

    private final String reason;

    OversizeException(String reason) {
        super("an input is refused: " + reason);
        this.reason = reason;
    }

    static OversizeException ofUpload(long maxBytes) {
        return new OversizeException(
                "it has more than " + maxBytes + " bytes once decompressed; split it, or raise --max-upload");
    }

    /** The message without the input's name. */
    public String reason() {
        return reason;
    }
}
