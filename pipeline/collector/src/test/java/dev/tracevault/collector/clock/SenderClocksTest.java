package dev.tracevault.collector.clock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.model.IpAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times are made up, in seconds. Each roll ends with a restart from the saved state. */
class SenderClocksTest {
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;
    private static final long START = 1_800_000_000;
    private static final IpAddress SENDER = IpAddress.parse("192.0.2.1").orElseThrow();

    private final Map<Long, Long> offsetByMessage = new TreeMap<>();
    private SenderClocks clocks = new SenderClocks(this::store);
    private TimestampKind timestampKind = TimestampKind.LOCAL;
    private long rollSeconds = 300;
    private long rollStart = START;
    private double now = START + 0.3;
    private long sent;
    private long host;

    @ParameterizedTest
    @CsvSource({
        // A zone or a wrong date shows at once.
        "LOCAL, 1, 0, -18000, -18000",
        "LOCAL, 3, 0, 20700, 20700",
        "FOLLOWED, 1, 0, 7200, 7200",
        "EXPORT, 3, 0, -86400, -86400",
        "EXPORT, 3, 0, -315360000, -315360000",
        // So does a clock that is ahead.
        "WITH_ZONE, 3, 0, 777, 777",
        // Anything else could be a backlog, unless the clock is seen to run.
        "LOCAL, 5, 0, -259200, 0",
        "WITH_ZONE, 5, 0, -7200, 0",
        "EXPORT, 5, 0, -1234567, 0",
        "EXPORT, 5, 0.5, -1234567, -1234567",
        "WITH_ZONE, 5, 0.5, -7200, -7200",
        "LOCAL, 5, 2, -421, -421",
        "LOCAL, 5, 2, -45, 0",
        "FOLLOWED, 5, 2, -421, 0",
        "IN_STATED_ZONE, 5, 2, 7200, 0",
        "IN_STATED_ZONE, 5, 2, -259200, -259200",
    })
    void aFewMessagesShowAnOffset(TimestampKind kind, int count, double apart, long offset, long corrected) {
        timestampKind = kind;
        for (long roll : List.of(1L, 300L)) {
            rollSeconds = roll;
            host++;
            live(count, apart, offset);
            assertThat(stop()).hasSize(count).containsOnly(corrected);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 2 * HOUR, -5 * HOUR, -433})
    void aBacklogGetsOnlyItsSendersOffset(long offset) {
        rollSeconds = 1;
        live(4, 1, offset);
        pass(4 * HOUR);
        backlog(3 * HOUR, 60, offset);
        live(1, 0, offset);
        assertThat(stop()).hasSize(185).containsOnly(offset);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 2 * HOUR, -5 * HOUR})
    void aBacklogThatComesFirstGetsTheOffsetOfWhatFollows(long offset) {
        backlog(3 * HOUR, 600, offset);
        live(3, 0, offset);
        assertThat(stop()).hasSize(21).containsOnly(offset);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 60, HOUR})
    void aBacklogAloneKeepsItsTimesThoughItEndsAtAWholeHour(long step) {
        for (long back = 5; back >= 0; back--) {
            live(1, 0, -HOUR - back * step);
        }
        assertThat(stop()).containsOnly(0L);
    }

    @Test
    void oldLinesOfOneSecondAreABacklogIfCurrentOnesFollow() {
        rollSeconds = 1;
        live(10, 0.1, -2 * HOUR);
        live(2, 0.1, 0);
        assertThat(stop()).containsOnly(0L);
    }

    @Test
    void aReplayKeepsItsTimes() {
        timestampKind = TimestampKind.EXPORT;
        Random random = new Random(1);
        for (double speed : List.of(0.0, 0.2, 3.0, 1000.0)) {
            host++;
            double claimed = START - 400 * DAY + 444;
            for (int message = 0; message < 2000; message++) {
                double pause = random.nextDouble() / 5;
                claimed += speed * pause;
                send(claimed);
                pass(pause);
            }
        }
        assertThat(stop()).hasSize(8000).containsOnly(0L);
    }

    @Test
    void delaysOfSomeSecondsDoNotHideAnOffset() {
        Random random = new Random(2);
        for (int message = 0; message < 500; message++) {
            live(1, 0.1, -HOUR - 400 - random.nextInt(8));
        }
        assertThat(stop()).allSatisfy(offset -> assertThat(offset).isBetween(-HOUR - 402, -HOUR - 400));
    }

    @ParameterizedTest
    @CsvSource({"3600, 7200", "7200, 3600", "-14400, -18000", "3600, 0", "-86400, 0", "999, 0"})
    void summerTimeAndAFixedClockAreFollowedFromTheFirstMessage(long before, long after) {
        live(10, 1, before);
        live(2, 0, after);
        List<Long> offsets = stop();
        assertThat(offsets.subList(0, 10)).containsOnly(before);
        assertThat(offsets.subList(10, 12)).containsOnly(after);
    }

    @Test
    void eachHostBehindARelayHasItsOwnOffset() {
        for (int message = 0; message < 6; message++) {
            host = message % 3;
            live(1, 0, (host - 1) * HOUR);
        }
        assertThat(stop()).containsExactly(-HOUR, 0L, HOUR, -HOUR, 0L, HOUR);
    }

    @Test
    void aRelaysBacklogKeepsTheTimesOfHostsThatAreBehindByAZoneByChance() {
        for (host = 200; host > 0; host--) {
            live(1, 0.001, -120 * host);
        }
        pass(HOUR);
        for (host = 200; host > 0; host--) {
            live(1, 0.001, 0);
        }
        assertThat(stop()).hasSize(400).containsOnly(0L);
    }

    @Test
    void aQuietSenderIsCorrectedFromItsSecondMessage() {
        live(3, HOUR, -421);
        assertThat(stop()).containsExactly(0L, -421L, -421L);
    }

    private void live(int count, double apart, long offset) {
        for (int message = 0; message < count; message++) {
            send(now + offset);
            pass(apart);
        }
    }

    private void backlog(long seconds, long step, long offset) {
        for (long age = seconds; age > 0; age -= step) {
            live(1, 0.001, offset - age);
        }
    }

    private void send(double claimed) {
        SyslogMessage message = new SyslogMessage(
                (long) (now * 1e9), SENDER, 514, ByteBuffer.allocate(Long.BYTES).putLong(0, sent++));
        long offset = clocks.offsetOf(message, timestampKind, host, ((long) claimed) * 1_000_000);
        if (offset != SenderClocks.HELD) {
            store(message, 0, offset);
        }
    }

    private void pass(double seconds) {
        for (now += seconds; now >= rollStart + rollSeconds; rollStart += rollSeconds) {
            clocks.endRoll((rollStart + rollSeconds) * 1_000_000, false);
            List<SpoolRecord> state = clocks.state();
            clocks = new SenderClocks(this::store);
            state.forEach(clocks::restore);
        }
    }

    private List<Long> stop() {
        clocks.endRoll((long) (now * 1e6), true);
        List<Long> offsets = new ArrayList<>(offsetByMessage.values());
        offsetByMessage.clear();
        return offsets;
    }

    private void store(Received message, long claimedMicros, long offsetMicros) {

        assertThat(offsetByMessage.put(message.bytes().getLong(0), offsetMicros / 1_000_000))
                .isNull();
    }
}
