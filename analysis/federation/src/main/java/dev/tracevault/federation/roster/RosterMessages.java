package dev.tracevault.federation.roster;

import dev.tracevault.federation.net.Message;
import java.util.List;

/** What neighbours say to keep their rosters alike. */
public final class RosterMessages {
    private RosterMessages() {}

    /** Some or all of the sender's roster. */
    public record Members(List<Member> members) implements Message {}

    /** Of the sender's roster. A neighbour whose own differs answers with all of it. */
    public record RosterDigest(long digest) implements Message {}
}
