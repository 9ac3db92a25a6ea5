package dev.tracevault.server.internal.http;

/** What a token allows. */
public enum Role {
    FULL,

    /** Only uploads. */
    PUSH
}
