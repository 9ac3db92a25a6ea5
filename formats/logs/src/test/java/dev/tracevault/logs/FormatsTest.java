package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Timestamp;
import dev.tracevault.model.Source;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
    private static final String MESSAGE = "Failed password for jürgen from ::ffff:192.0.2.1 port 22 ssh2";
    private static final String JSON_START =
            "{\"__REALTIME_TIMESTAMP\":\"1741507201000000\",\"_HOSTNAME\":\"gate\",\"X\":[[1],null],\"SYSLOG_IDENTIFIER\":\"sshd\",\"MESSAGE\":";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Mar  9 08:00:01 gate sshd[1]: %s\n",
                "Mar 09 08:00:01.000000 gate sshd-session[1]: %s",
                "MAR 9 2025 08:00:01 gate /usr/sbin/sshd: %s\r\n",
                "<38>Mar  9 08:00:01 gate auth.info sshd[1]: %s \n",
                "2025-03-09T09:00:01+0100 gate sshd-auth[1]: %s\n",
                "2025-03-09 08:00:01 gate sshd[1]: %s\n",
                "<38>1 2025-03-09T02:30:01.000-05:30 gate sshd 1 - [a b=\"\\] ]\"][c] \uFEFF%s\n",
                "<191>1 2025-03-10T07:59:01+23:59 gate sshd - ID [a\\][b c=\"\\\\\" d=\"\\\"]\\n\"] %s\n",
                "2025-03-09T10:00:01.000000+02:00 gate sshd 1 - -     %s\n",
                "2025-03-09T08:00:01Z gate sshd-session - ID7 [a b=\"c\"] %s\n",
                "Mar  9 08:00:01 gate sshd[1] %s\n",
                "Mar  9 08:00:01 gate sshd[1]:%s\n",
                "Mar  9 08:00:01 gate sshd \uFEFF%s\n",
                "Mar  9 08:00:01 gate sshd[1]: Server listening\nMar  9 08:00:01 gate sshd[1]: \uFEFF%s\n",
                "\uFEFFLogins of gate\r\n\r\n-- Boot 01 --\r\nMar  9 08:00:01 gate sshd[1]: %s\r\n\r\n",
                "\0\0\0Mar  9 08:00:01 gate sshd[1]: %s\n",
                JSON_START + "\"%s\"}"
            })
    void everyFormatGivesTheSameRow(String form) {
        String text = form.formatted(MESSAGE);
        Logs log = new Logs().read(text);
        assertThat(LogHead.of(LogFormats.BUILT_IN, text.getBytes(UTF_8))).isPresent();
        assertThat(log.select("host", "service", "user_name", "src_ip", "src_port", "message"))
                .containsExactly("gate sshd jürgen 192.0.2.1 22 " + MESSAGE);
        assertThat(log.times()).containsExactly("2025-03-09T08:00:01Z");
        assertThat(log.source().skipped()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sshd[12]: ", "sshd[12] ", "sshd[12]:", "gate sshd[12]:"})
    void aTagEndsAfterItsProcessId(String tag) {
        assertThat(new LineParser(LogFormats.BUILT_IN)
                        .parse("Mar  9 08:00:01 " + tag + "error: a")
                        .entry())
                .extracting("program", "pid", "message")
                .containsExactly("sshd", "12", "error: a");
    }

    @Test
    void aMessageWithoutATimeTakesThatOfItsArrival() {
        assertThat(new LineParser(LogFormats.BUILT_IN)
                        .parse("<38>1 - - sshd - - - " + MESSAGE, 1_741_507_201_000_000L)
                        .entry())
                .isEqualTo(new Entry(new Timestamp(2025, 3, 9, 28_801_000_000L, 0), "", "sshd", "", MESSAGE));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<38>1 - gate sshd - - - ",
                "<38>1 2025-03-09T08:00:01Z gate sshd - - [a b=\"] ",
                "<38>2 2025-03-09T08:00:01Z gate sshd - - - "
            })
    void aFirstLineWithABadHeaderIsALossAndNoTitle(String header) {
        Source source = new Logs().read(header + MESSAGE + "\n").source();
        assertThat(source.skipped()).isOne();
        assertThat(source.notes()).containsOnlyKeys("syslog message whose header has no time, or is not understood");
    }

    @Test
    void repeatsCannotOverflowACount() {
        Logs log = new Logs().read(Logs.stamped("""
                sshd[1]: message repeated 999999999 times: [ %s]
                last message repeated 999999999 times
                """.formatted(MESSAGE)));
        assertThat(log.select("attempts")).containsExactly("999999999");
        assertThat(log.source().skipped()).isOne();
    }

    @Test
    void aJournalMessageMayBeBytes() {
        byte[] message = MESSAGE.getBytes(UTF_8);
        List<Integer> numbers = IntStream.range(0, message.length)
                .mapToObj(at -> message[at] & 0xFF)
                .toList();
        assertThat(new Logs()
                        .read(JSON_START + numbers + "}\n" + JSON_START + "null}\n")
                        .select("message"))
                .containsExactly(MESSAGE);
    }

    @Test
    void linesThatAreNotUnderstoodAreCountedByCause() {
        Source source = new Logs()
                .read(Logs.stamped("""
                sshd[1]: Failed password for root from 192.0.
                sshd-next[1]: %s
                sshd[1]: Server listening on :: port 22.
                kernel: %s
                """.formatted(MESSAGE, "x".repeat(1 << 20)))
                        + "garbage\n{\"MESSAGE\":\n2025-02-29T00:00:00Z gate a: b\n")
                .source();
        assertThat(source.records()).isEqualTo(7);
        assertThat(source.skipped()).isEqualTo(5);
        assertThat(source.notes()).hasSize(7).allSatisfy((cause, count) -> assertThat(count)
                .isOne());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ts,ip\n2025-03-09 08:00:01,192.0.2.1\n",
                "{\"ip\":\"192.0.2.1\"}\n",
                "Mar  9 08:00:01 gate a: b\rMar  9 08:00:02 gate a: c\r"
            })
    void otherTextIsNoLog(String text) {
        assertThat(LogHead.of(LogFormats.BUILT_IN, text.getBytes(UTF_8))).isEmpty();
    }
}
