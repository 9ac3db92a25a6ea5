package dev.tracevault.keys.internal.master;

import dev.tracevault.model.TracevaultException;

/**
 * A key is unavailable. The exception is unchecked, because after an {@code IOException} ORC silently reads the mask.
 */
public final class KeyUnavailableException extends TracevaultException {
    private static final long serialVersionUID = 1;

    public enum Reason {
        /** The keystore lacks the master key. */
        NOT_HELD,
        /** The KMS knows who is asking, and refuses. */
        DENIED,
        /** The caller has no credentials, wrong ones, or a wrong passphrase. */
        UNAUTHENTICATED,
        /** The KMS has no such master key. */
        UNKNOWN,
        DISABLED,
        THROTTLED,
        UNREACHABLE,
        /** The master key does not recognise the envelope. */
        DAMAGED
    }

    private final Reason reason;

    /** {@code why} completes "cannot get the key 'NAME': ", and says what to do. */
    public KeyUnavailableException(String keyName, Reason reason, String why) {
        super("cannot get the key '" + keyName + "': " + why);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    /** Whether this user is not meant to have the key, as opposed to a fault such as an outage. */
    public boolean isWithheld() {
        return reason == Reason.NOT_HELD || reason == Reason.DENIED;
    }
}
