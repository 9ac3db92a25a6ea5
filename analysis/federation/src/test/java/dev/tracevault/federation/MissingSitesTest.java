package dev.tracevault.federation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Strategy;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.sim.MemorySite;
import dev.tracevault.federation.sim.Swarm;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An answer is partial for as long as a member is missing, though the DHT has long since mended. */
class MissingSitesTest {
    private static final Duration MENDING = Duration.ofMinutes(10);
    private static final String ALL = "SELECT site FROM sites";
    private static final MemorySite EMPTY = new MemorySite(List.of(), table -> Stream.empty());

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyPeerNamesTheFailedSitesEvenOneThatHasJustJoined(int seed) {
        Swarm swarm = swarmOf(seed, 20);
        assertThat(ask(swarm, ALL).problems()).isEmpty();
        swarm.fail(swarm.members.get(7));
        swarm.fail(swarm.members.get(3));
        swarm.network.runFor(MENDING);

        for (int asker = 0; asker < 18; asker++) {
            Collections.rotate(swarm.members, 1);
            Outcome outcome = ask(swarm, ALL);
            assertThat(outcome.sites()).hasSize(18);
            assertThat(outcome.problems()).containsExactly(missing("n3"), missing("n7"));
        }
        assertThat(ask(swarm, ALL + " LIMIT 1").problems()).containsExactly(missing("n3"), missing("n7"));

        Swarm.Member newcomer = swarm.add();
        swarm.network.runUntil(() -> !newcomer.routing().keys().isEmpty(), MENDING);
        Collections.rotate(swarm.members, 1);
        assertThat(ask(swarm, ALL).problems()).contains(missing("n3"), missing("n7"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aSiteThatComesBackMakesAnswersCompleteAgain(int seed) {
        Swarm swarm = swarmOf(seed, 6);
        swarm.members.get(4).host().moveTo(1);
        swarm.network.runFor(MENDING);
        assertThat(ask(swarm, ALL).problems()).containsExactly(missing("n4"));

        swarm.members.get(4).host().moveTo(0);
        swarm.network.runFor(MENDING);
        assertThat(ask(swarm, ALL).problems()).isEmpty();
        assertThat(ask(swarm, ALL + " LIMIT 1").problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void sitesThatLeaveTogetherAreNotMissedUnlessNobodyHeard(int seed) {
        Swarm swarm = swarmOf(seed, 8);
        swarm.members.get(5).host().moveTo(1);
        for (Swarm.Member member : List.copyOf(swarm.members.subList(2, 6))) {
            member.gossip().announceLeaving();
            member.peer().leave();
            member.host().after(Duration.ofMillis(500), member.host()::fail);
        }
        swarm.network.runFor(MENDING);
        assertThat(ask(swarm, ALL)).isEqualTo(new Outcome(List.of("n0", "n1", "n6", "n7"), List.of(missing("n5"))));
    }

    static String missing(String site) {
        return site + " is missing: it has neither left nor been revoked";
    }

    private static Swarm swarmOf(int seed, int size) {
        return new Swarm(seed, Can.DIMENSIONS, MENDING, number -> EMPTY).growTo(size);
    }

    private static Outcome ask(Swarm swarm, String sql) {
        Swarm.Answer answer = swarm.ask(sql, Strategy.AUTO, Duration.ofMinutes(1));
        swarm.network.runUntil(() -> answer.ending != null, MENDING);
        return (Outcome) answer.ending;
    }
}
