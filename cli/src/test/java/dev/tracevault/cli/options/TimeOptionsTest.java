package dev.tracevault.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.cli.command.UsageException;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeOptionsTest {
    private static final Instant NOW = Instant.parse("2026-03-10T12:00:00Z");

    @ParameterizedTest
    @CsvSource({
        "2026-01-05, 2026-01-05T00:00:00Z",
        "2026-01-05T09:30, 2026-01-05T09:30:00Z",
        "2026-01-05 09:30:15.25, 2026-01-05T09:30:15.250Z",
        "2026-01-05T09:30Z, 2026-01-05T09:30:00Z",
        "2026-01-05T09:30:00+02:00, 2026-01-05T07:30:00Z",
        "90s, 2026-03-10T11:58:30Z",
        "15m, 2026-03-10T11:45:00Z",
        "2h, 2026-03-10T10:00:00Z",
        "7d, 2026-03-03T12:00:00Z",
        "1w, 2026-03-03T12:00:00Z"
    })
    void readsDatesTimesAndAges(String text, Instant expected) {
        assertThat(TimeOptions.parse("--from", text, NOW)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "yesterday", "2026-02-30", "2026-01-05T25:00", "12", "2y", "999999999w"})
    void refusesAnythingElse(String text) {
        assertThatThrownBy(() -> TimeOptions.parse("--from", text, NOW))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("--from", "'" + text + "'");
    }
}
