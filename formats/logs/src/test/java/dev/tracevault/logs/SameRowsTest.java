package dev.tracevault.logs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither threads, nor blocks, nor where an earlier ingest ended may change what is counted. */
class SameRowsTest {
    private static final byte[] LOG = Logs.stamped(AttemptsTest.ALL).getBytes(UTF_8);
    private static final String[] TOTALS = {"service", "outcome"};

    @ParameterizedTest
    @ValueSource(ints = {7, 100, 4096, 100_000})
    void threadsAndBlocksChangeNothing(int blockBytes) {
        String log = IntStream.range(0, 30)
                .mapToObj(host -> new String(LOG, UTF_8).replace("gate", "gäte" + host))
                .collect(joining());
        ExecutorService pool = Executors.newFixedThreadPool(4);
        try {
            Logs parallel = new Logs().on(pool, 4, blockBytes).read(log);
            Logs single = new Logs().read(log);
            assertThat(parallel.rows()).isNotEmpty().isEqualTo(single.rows());
            assertThat(parallel.source().notes()).isEqualTo(single.source().notes());
        } finally {
            pool.shutdown();
        }
    }

    @Test
    void aLogMayBeCutAtAnyByteAndThenGrow() {
        Logs whole = new Logs().read(LOG);
        for (int length = 1; length < LOG.length; length++) {
            Logs grown = new Logs().on(Runnable::run, 1, 4096).read(Arrays.copyOf(LOG, length));
            long records = grown.source().records();
            grown.read(LOG);
            assertThat(grown.totals(TOTALS)).as("cut at %d", length).isEqualTo(whole.totals(TOTALS));
            assertThat(whole.select("src_ip")).containsAll(grown.select("src_ip"));
            assertThat(records + grown.source().records())
                    .isEqualTo(whole.source().records());
        }
    }

    @Test
    void aLogMayBeIngestedAfterEveryLine() {
        Logs growing = new Logs();
        IntStream.range(0, LOG.length)
                .filter(at -> LOG[at] == '\n')
                .forEach(at -> growing.read(Arrays.copyOf(LOG, at + 1)));
        assertThat(growing.totals(TOTALS)).isEqualTo(new Logs().read(LOG).totals(TOTALS));
    }

    @Test
    void mutatedLogsAreAccountedForLineByLine() {
        byte[] sound = (new String(LOG, UTF_8) + """
                <38>1 2025-03-09T08:00:00.5+01:00 gate sshd 1 - [a b="c"] Accepted publickey for ann from 2001:db8::1 port 1 ssh2: RSA-CERT x
                {"__REALTIME_TIMESTAMP":"1741507201000000","_COMM":"su","MESSAGE":[40,116,"x"],"_PID":{"a":1}}
                """).repeat(2).getBytes(UTF_8);
        byte[] telling = " :[]()=;\"\\\n\r\0{<09".getBytes(UTF_8);
        Random random = new Random(1);
        for (int round = 0; round < 1000; round++) {
            ByteArrayOutputStream mutated = new ByteArrayOutputStream();
            for (int at = 0; at < sound.length; at++) {
                switch (random.nextInt(300)) {
                    case 0 -> mutated.write(random.nextInt());
                    case 1, 2 -> mutated.write(telling[random.nextInt(telling.length)]);
                    case 3 -> at += random.nextInt(30);
                    default -> mutated.write(sound[at]);
                }
            }
            mutated.write('\n');
            Logs log = new Logs().in("Europe/Oslo").read(mutated.toByteArray());
            assertThat(log.source().records())
                    .isEqualTo(mutated.toString(ISO_8859_1)
                            .chars()
                            .filter(next -> next == '\n')
                            .count());
            assertThat(log.select("attempts")).allMatch(count -> Long.parseLong(count) > 0);
        }
    }
}
