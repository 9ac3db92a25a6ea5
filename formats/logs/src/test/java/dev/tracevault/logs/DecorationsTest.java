package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecorationsTest {
    private static final String FAILED = "Failed password for root from 192.0.2.1 port 22 ssh2";
    private static final List<String> HEADERS = List.of(
            "Mar  9 08:00:01 gate sshd[1]: ",
            "2025-03-09T08:00:01+01:00 gate sshd[1]: ",
            "<38>1 2025-03-09T08:00:01Z gate sshd 1 - - ");

    static Stream<UnaryOperator<String>> decorations() {
        return Stream.of(
                line -> "\033[0;1;31m" + line + "\033[0m",
                line -> "\033[32m" + line + "\033(B\033[m\r",
                line -> line.replace("Failed", "\033[01;31m\033[KFailed\033[m\033[K"),
                line -> line.replace("root", "\033[1mroot\033[0m"),
                line -> line.replace("gate", "\033]8;;https://gate.example\033\\gate\033]8;;\033\\"),
                line -> line.replace(' ', '\u00A0'),
                line -> line.replaceFirst(" ", "\u202F"),
                line -> line.replace("d p", "d\u00A0p"),
                line -> "\u00A0" + line + "\u00A0",
                line -> "\u200B" + line);
    }

    @ParameterizedTest
    @MethodSource("decorations")
    void aDecoratedLineGivesTheRowOfACleanOneWhereverItIs(UnaryOperator<String> decorate) {
        for (String header : HEADERS) {
            String line = header + FAILED;
            String other = line.replace("port 22", "port 23") + "\n";
            String decorated = decorate.apply(line) + "\n";

            assertThat(LogHead.of(LogFormats.BUILT_IN, decorated.getBytes(UTF_8)))
                    .isPresent();
            assertThat(new Logs().read(decorated + other).rows())
                    .hasSize(2)
                    .isEqualTo(new Logs().read(line + "\n" + other).rows());
            assertThat(new Logs().read(other + decorated).rows())
                    .isEqualTo(new Logs().read(other + line + "\n").rows());
        }
    }

    @Test
    void aJournalEntrysMessageIsCleanedToo() {
        String entry = "{\"__REALTIME_TIMESTAMP\":\"1\",\"SYSLOG_IDENTIFIER\":\"sshd\",\"MESSAGE\":\"%s\"}\n";

        assertThat(new Logs()
                        .read(entry.formatted("\\u001b[32m" + FAILED + "\\u001b[0m"))
                        .rows())
                .hasSize(1)
                .isEqualTo(new Logs().read(entry.formatted(FAILED)).rows());
    }

    @Test
    void aUserNameKeepsItsOwnSpaces() {
        assertThat(new Logs()
                        .read(Logs.stamped("sshd[1]: " + FAILED.replace("root", "invalid user ro\u200Bot\u00A0x")))
                        .select("user_name"))
                .containsExactly("ro\u200Bot\u00A0x");
    }

    @Test
    void anIndentOfNoBreakSpacesStillHidesALineThatAClientWrote() {
        assertThat(new Logs()
                        .read("\u00A0".repeat(30) + HEADERS.get(0) + FAILED + "\n")
                        .rows())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"> Mar  9 08:00:01 gate sshd[1]: " + FAILED, "M?r  9 08:00:01 gate sudo: x", FAILED})
    void aDamagedFirstLineIsLostAndNoTitle(String first) {
        Logs logs =
                new Logs().read("Logins on gate, 9 March 08:00:00\n" + first + "\n" + HEADERS.get(0) + FAILED + "\n");

        assertThat(logs.source().skipped()).isEqualTo(1);
    }
}
