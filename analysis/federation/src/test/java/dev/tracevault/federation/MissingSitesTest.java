package dev.tracevault.federation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Strategy;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.sim.MemorySite;
import dev.tracevault.federation.sim.SimulatedFederation;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An answer is partial for as long as a member is missing, even after the DHT has repaired itself. */
class MissingSitesTest {
    private static final Duration MENDING = Duration.ofMinutes(10);
    private static final String ALL = "SELECT site FROM sites";
    private static final MemorySite EMPTY = new MemorySite(List.of(), table -> Stream.empty());

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyPeerNamesTheFailedSitesEvenOneThatHasJustJoined(int seed) {
        SimulatedFederation simulation = swarmOf(seed, 20);
        assertThat(ask(simulation, ALL).problems()).isEmpty();
        simulation.fail(simulation.members.get(7));
        simulation.fail(simulation.members.get(3));
        simulation.network.runFor(MENDING);

        for (int asker = 0; asker < 18; asker++) {
            Collections.rotate(simulation.members, 1);
            Outcome outcome = ask(simulation, ALL);
            assertThat(outcome.sites()).hasSize(18);
            assertThat(outcome.problems()).containsExactly(missing("n3"), missing("n7"));
        }
        assertThat(ask(simulation, ALL + " LIMIT 1").problems()).containsExactly(missing("n3"), missing("n7"));

        SimulatedFederation.Member newcomer = simulation.add();
        simulation.network.runUntil(() -> !newcomer.routing().keys().isEmpty(), MENDING);
        Collections.rotate(simulation.members, 1);
        assertThat(ask(simulation, ALL).problems()).contains(missing("n3"), missing("n7"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aSiteThatComesBackMakesAnswersCompleteAgain(int seed) {
        SimulatedFederation simulation = swarmOf(seed, 6);
        simulation.members.get(4).host().moveTo(1);
        simulation.network.runFor(MENDING);
        assertThat(ask(simulation, ALL).problems()).containsExactly(missing("n4"));

        simulation.members.get(4).host().moveTo(0);
        simulation.network.runFor(MENDING);
        assertThat(ask(simulation, ALL).problems()).isEmpty();
        assertThat(ask(simulation, ALL + " LIMIT 1").problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void sitesThatLeaveTogetherAreNotMissedUnlessNobodyHeard(int seed) {
        SimulatedFederation simulation = swarmOf(seed, 8);
        simulation.members.get(5).host().moveTo(1);
        for (SimulatedFederation.Member member : List.copyOf(simulation.members.subList(2, 6))) {
            member.gossip().announceLeaving();
            member.peer().leave();
            member.host().after(Duration.ofMillis(500), member.host()::fail);
        }
        simulation.network.runFor(MENDING);
        assertThat(ask(simulation, ALL))
                .isEqualTo(new Outcome(List.of("n0", "n1", "n6", "n7"), List.of(missing("n5"))));
    }

    static String missing(String site) {
        return site + " is missing: it has neither left nor been revoked";
    }

    private static SimulatedFederation swarmOf(int seed, int size) {
        return new SimulatedFederation(seed, Can.DIMENSIONS, MENDING, number -> EMPTY).growTo(size);
    }

    private static Outcome ask(SimulatedFederation simulation, String sql) {
        SimulatedFederation.Answer answer = simulation.ask(sql, Strategy.AUTO, Duration.ofMinutes(1));
        simulation.network.runUntil(() -> answer.ending != null, MENDING);
        return (Outcome) answer.ending;
    }
}
