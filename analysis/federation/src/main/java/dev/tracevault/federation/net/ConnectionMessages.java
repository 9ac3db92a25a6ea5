package dev.tracevault.federation.net;

/** Messages that set up and end a connection. They are not delivered to the peer's handlers. */
public final class ConnectionMessages {
    private ConnectionMessages() {}

    /** Identifies the sender. Each end sends it once, before any message for the other's handlers. */
    public record Hello(Contact contact) implements Message {}

    /**
     * The sender's newest certificate revocation list, in Base64. The receiver adopts it if it is newer than its own.
     */
    public record Revoked(String list) implements Message {}

    /** Says why the sender is closing the connection. */
    public record Refusal(String reason) implements Message {}
}
