package dev.tracevault.server.internal.http;

import dev.tracevault.model.internal.TracevaultException;

/** Ends a request with a status and a message for its sender. */
final class Refusal extends TracevaultException {
    private static final long serialVersionUID = 1;

    final int status;

    Refusal(int status, String message) {
        super(message);
        this.status = status;
    }
}
