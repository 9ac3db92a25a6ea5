package dev.tracevault.cli.command;

import org.jspecify.annotations.Nullable;

/** The arguments parsed, but a value or a combination of them is invalid. The exit status is 2. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageException(@Nullable String message) {
        super(message);
    }
}
