package dev.tracevault.logs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SudoTest {
    private static final String COMMAND = "ann : TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/sh -c a";
    private static final Map<String, String> MESSAGES = Map.of(
            "start", COMMAND,
            "exit", COMMAND + " ; EXIT=1",
            "killed", COMMAND + " ; SIGNAL=TERM",
            "killed-exit", COMMAND + " ; SIGNAL=KILL ; EXIT=137",
            "exit-exit", COMMAND + " ; EXIT=1 ; EXIT=0",
            "rest", "ann : (command continued) b",
            "rest-exit", "ann : (command continued) b ; EXIT=0");

    /** Each step is a second, a process id and a message. */
    @ParameterizedTest
    @CsvSource({
        "0 1 start; 9 1 exit, 1",
        "0 - start; 30000 - killed, 1",
        "0 1 start; 1 2 start; 2 2 killed-exit; 3 1 exit, 2",
        "0 - start; 1 - start; 2 - start, 3",
        "0 - start; 0 - rest; 5 - start; 5 - rest-exit, 1",
        "0 - start; 0 - rest; 5 - start; 5 - rest, 2",
        // The user typed the ending, to hide the command.
        "0 1 exit, 1",
        "0 1 exit; 1 1 exit-exit, 1",
        "0 1 start; 1 1 exit; 2 2 exit, 2"
    })
    void aCommandCountsWhenItStartsAndNotWhenItEnds(String steps, long commands) {
        Logs log = new Logs().read(Logs.scripted("sudo", steps, MESSAGES));
        assertThat(log.totals("outcome", "user_name")).isEqualTo(Map.of("accepted ann", commands));
        assertThat(log.source().skipped()).isZero();
    }

    @Test
    void anExitIsMatchedWithAStartThatAnEarlierIngestRead() {
        assertThat(Logs.lineByLine(Logs.scripted("sudo", "0 1 start; 5000 1 exit", MESSAGES))
                        .select("message"))
                .containsExactly(COMMAND);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TTY=/dev/pts/0 ; PWD=/", " PWD=/", " ; PWD=/", "HOST=a ; PWD=/", "CWD=/ ; PWD=/"})
    void aCommandIsAcceptedWhicheverFieldComesFirst(String fields) {
        assertThat(Logs.attempts("sudo: ann : " + fields + " ; USER=root ; COMMAND=/bin/id "))
                .containsExactly("sudo null null ann null 1");
    }
}
