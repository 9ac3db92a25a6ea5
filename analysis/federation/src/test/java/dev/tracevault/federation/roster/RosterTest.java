package dev.tracevault.federation.roster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RosterTest {
    private static final String REVOKED = "bad";

    private final Roster oslo = start("oslo", "1", List.of());

    @Test
    void aSiteThatLeftIsExpectedOnceItHasRunAgain() {
        Roster lima = start("lima", "2", List.of());
        List<Member> beforeLeaving = lima.members();
        oslo.merge(List.of(lima.leave()));
        oslo.merge(beforeLeaving);
        assertThat(oslo.expectedSites()).containsExactly("oslo");

        oslo.merge(start("lima", "2", lima.members()).members());
        assertThat(oslo.expectedSites()).containsExactly("lima", "oslo");
    }

    @Test
    void aSiteThatLostItsFileOverrulesItsEarlierLeaving() {
        oslo.merge(List.of(start("lima", "2", List.of()).leave()));
        Roster lima = start("lima", "2", List.of());
        assertThat(lima.digest()).isNotEqualTo(oslo.digest());

        oslo.merge(lima.merge(oslo.members()));
        assertThat(oslo.expectedSites()).containsExactly("lima", "oslo");
        assertThat(lima.digest()).isEqualTo(oslo.digest());
    }

    @Test
    void aRevokedSiteIsExpectedOnlyUnderANewIdentity() {
        oslo.merge(start("lima", REVOKED, List.of()).members());
        assertThat(oslo.expectedSites()).containsExactly("oslo");

        oslo.merge(start("lima", "3", List.of()).members());
        assertThat(oslo.expectedSites()).containsExactly("lima", "oslo");
    }

    private static Roster start(String name, String serial, List<Member> saved) {
        return new Roster(name, serial, saved, REVOKED::equals, members -> {});
    }
}
