package dev.tracevault.federation.roster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Digests;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Every site that has joined the federation, as far as this peer knows. The DHT cannot say who is missing, because it
 * repairs itself: a neighbour takes over a failed peer's keys, but not its data. Call this class only on the peer's
 * thread.
 */
public final class Roster {
    private final Map<String, Member> members = new TreeMap<>();
    private final Predicate<String> isRevoked;
    private final Consumer<List<Member>> save;
    private Member self;
    private long digest;

    /**
     * Creates a roster that holds this site and the saved members.
     *
     * @param saved the members that an earlier run of this peer knew
     * @param isRevoked tests a certificate's serial number
     * @param save is given all members after each change
     */
    public Roster(
            String name, String serial, List<Member> saved, Predicate<String> isRevoked, Consumer<List<Member>> save) {
        this.isRevoked = isRevoked;
        this.save = save;
        this.self = new Member(name, serial, 0, false);
        put(self);
        saved.forEach(this::adopt);
    }

    /** The names of the sites that should answer a query: those that have neither left nor been revoked. */
    public Set<String> expectedSites() {
        return members.values().stream()
                .filter(member -> !member.hasLeft() && !isRevoked.test(member.serial()))
                .map(Member::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    List<Member> members() {
        return List.copyOf(members.values());
    }

    /** Equal rosters have equal digests. */
    long digest() {
        return digest;
    }

    /** Merges entries from another peer, and returns those that changed this roster. */
    List<Member> merge(List<Member> heard) {
        List<Member> changed = new ArrayList<>();
        for (Member member : heard) {
            if (adopt(member)) {
                changed.add(member.key().equals(self.key()) ? self : member);
            }
        }
        if (!changed.isEmpty()) {
            save.accept(members());
        }
        return changed;
    }

    Member leave() {
        self = new Member(self.name(), self.serial(), self.version() + 1, true);
        put(self);
        save.accept(members());
        return self;
    }

    private boolean adopt(Member member) {
        Member known = members.get(member.key());
        if (known != null && !member.replaces(known)) {
            return false;
        }
        if (member.key().equals(self.key())) {
            // This entry is from an earlier run of this site. If it is no longer true, overrule it with a higher
            // version.
            long version = member.version() + (member.hasLeft() == self.hasLeft() ? 0 : 1);
            self = new Member(self.name(), self.serial(), version, self.hasLeft());
            put(self);
        } else {
            put(member);
        }
        return true;
    }

    private void put(Member member) {
        Member old = members.put(member.key(), member);
        digest ^= digestOf(member) ^ (old == null ? 0 : digestOf(old));
    }

    private static long digestOf(Member member) {
        String text = member.key() + " " + member.version() + " " + member.hasLeft();
        return HexFormat.fromHexDigitsToLong(Digests.sha256Hex(text.getBytes(UTF_8)), 0, 2 * Long.BYTES);
    }
}
