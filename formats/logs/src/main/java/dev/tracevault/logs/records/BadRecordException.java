package dev.tracevault.logs.records;

import static java.util.Objects.requireNonNull;

import dev.tracevault.logs.format.Meaning;

/** A record cannot be read. Its message is stored in clear as the cause, so it must not quote the record. */
public final class BadRecordException extends RuntimeException implements Meaning.Note {
    private static final long serialVersionUID = 1;

    public BadRecordException(String cause) {
        super(cause, null, false, false);
    }

    static BadRecordException ofField(String name) {
        return new BadRecordException("record whose " + name + " is missing or invalid");
    }

    @Override
    public String cause() {
        return requireNonNull(getMessage());
    }

    @Override
    public boolean isLoss() {
        return true;
    }
}
