package dev.tracevault.http;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.TracevaultException;

/** Ends a request with an HTTP status and a message for the client. */
public final class HttpStatusException extends TracevaultException {
    private static final long serialVersionUID = 1;

    private final int status;

    public HttpStatusException(int status, String message) {
        super(message);
        this.status = status;
    }

    public static int statusOf(Throwable failure) {
        if (failure instanceof KeyUnavailableException missing) {
            return missing.isWithheld() ? 403 : 503;
        }
        return failure instanceof HttpStatusException known ? known.status : 500;
    }
}
