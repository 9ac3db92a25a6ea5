package dev.tracevault.federation.net;

/** What the two ends of a connection say for their own sake. */
public final class ConnectionMessages {
    private ConnectionMessages() {}

    /** Each end's first message. */
    public record Hello(Contact contact) implements Message {}

    /** The newest list of revoked identities that the sender has, in Base64. The answer is the receiver's newest. */
    public record Revoked(String list) implements Message {}

    /** The last message. */
    public record Refusal(String reason) implements Message {}
}
