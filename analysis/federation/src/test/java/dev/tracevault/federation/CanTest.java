package dev.tracevault.federation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.federation.sim.MemorySite;
import dev.tracevault.federation.sim.SimulatedFederation;
import dev.tracevault.federation.sim.SimulatedNetwork;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CanTest {
    private static final Duration MENDING = Duration.ofMinutes(10);
    private static final MemorySite EMPTY = new MemorySite(List.of(), table -> Stream.empty());

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("tracevault.seeds", 12));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void zonesTileTheSpaceAfterAnyJoinsLeavesAndFailures(int seed) {
        Random random = new Random(seed);
        SimulatedFederation simulation =
                new SimulatedFederation(seed, 1 + seed % 4, MENDING, number -> EMPTY).growTo(2 + random.nextInt(30));
        for (int burst = 0; burst < 3; burst++) {
            for (int event = random.nextInt(25); event > 0; event--) {
                SimulatedFederation.Member member = simulation.anyMember();
                int kind = member.number() == 0 ? 0 : random.nextInt(3);
                if (kind == 0) {
                    simulation.add();
                } else if (kind == 1) {
                    simulation.fail(member);
                } else {
                    leave(simulation, member);
                }
                simulation.network.runFor(Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(3000)));
            }
            assertMends(simulation);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSplitNetworkBecomesOneAgain(int seed) {
        SimulatedFederation simulation =
                new SimulatedFederation(seed, Can.DIMENSIONS, MENDING, number -> EMPTY).growTo(16);
        List<SimulatedFederation.Member> away = List.copyOf(simulation.members.subList(1, 2 + seed % 8));
        away.forEach(member -> member.host().moveTo(1));
        simulation.network.runFor(Duration.ofMinutes(2));
        assertThat(tile(simulation)).isFalse();

        away.forEach(member -> member.host().moveTo(0));
        assertMends(simulation);
    }

    @Test
    void aPeerThatLeavesHandsItsZoneOverAtOnce() {
        SimulatedFederation simulation =
                new SimulatedFederation(1, Can.DIMENSIONS, MENDING, number -> EMPTY).growTo(20);
        while (simulation.members.size() > 1) {
            leave(simulation, simulation.members.get(1));
            simulation.network.runFor(Duration.ofSeconds(1));
            assertThat(tile(simulation)).isTrue();
        }
    }

    private static void leave(SimulatedFederation simulation, SimulatedFederation.Member member) {
        member.peer().leave();
        simulation.members.remove(member);
        member.host().after(Duration.ofMillis(500), member.host()::fail);
    }

    /** The zones must also stay settled, and every lookup must reach the key's owner. */
    private static void assertMends(SimulatedFederation simulation) {
        simulation.network.runFor(SimulatedNetwork.FAILURE_TIMEOUT);
        for (int quiet = 0, checks = 0; quiet < 4; checks++) {
            assertThat(checks).as("checks before the zones tile").isLessThan(100);
            simulation.network.runFor(SimulatedNetwork.FAILURE_TIMEOUT);
            quiet = tile(simulation) ? quiet + 1 : 0;
        }
        Map<Long, Contact> found = new HashMap<>();
        Map<Long, Contact> owners = new HashMap<>();
        for (int lookup = 0; lookup < 100; lookup++) {
            long key = simulation.network.random().nextLong(KeyRange.KEYS);
            simulation.members.stream()
                    .filter(member -> member.routing().owns(key))
                    .forEach(member -> owners.put(key, member.host().self()));
            simulation.anyMember().routing().lookup(key, owner -> found.put(key, owner.contact()));
        }
        simulation.network.runFor(Duration.ofSeconds(10));
        assertThat(found).hasSize(100).isEqualTo(owners);
    }

    private static boolean tile(SimulatedFederation simulation) {
        return simulation.members.stream()
                        .noneMatch(member -> member.routing().keys().isEmpty())
                && KeyRange.tile(simulation.members.stream().flatMap(member -> member.routing().keys().stream()));
    }
}
