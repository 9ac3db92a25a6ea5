package dev.tracevault.federation.roster;

import dev.tracevault.federation.net.Message;
import java.util.List;

/** The messages with which neighbours keep their rosters equal. */
public final class RosterMessages {
    private RosterMessages() {}

    /** Some or all of the sender's roster. */
    public record Members(List<Member> members) implements Message {}

    /** The digest of the sender's roster. A neighbour with a different digest replies with its whole roster. */
    public record RosterDigest(long digest) implements Message {}
}
