package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.KmsServer;
import dev.tracevault.testing.MiniKms;
import dev.tracevault.testing.Moto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A vault under each kind of master key. */
class KmsTest {
    private static final String LOGINS = "SELECT src_ip, user_name, message FROM auth ORDER BY ALL";

    @Nested
    class Aws extends OnKms {
        @Override
        Moto start() throws Exception {
            return Moto.shared();
        }

        @Test
        void aDisabledKeyIsAnErrorEvenWhenMasksAreAllowed() throws Exception {
            Moto moto = start();
            String masterKey = ingestUnderNewMasterKey(moto);
            moto.disable(masterKey);

            assertEveryQueryFailsWith("is disabled");
        }
    }

    @Nested
    @Tag("slow")
    class Hadoop extends OnKms {
        @Override
        KmsServer start() throws Exception {
            return MiniKms.shared();
        }
    }

    abstract static class OnKms {
        @TempDir
        Path folder;

        abstract KmsServer start() throws Exception;

        @Test
        void ingestsRotatesAndMovesBetweenMasterKeys() throws Exception {
            KmsServer kms = start();
            Incident incident = Incident.writeTo(folder);
            run("ingest", incident.authLog().toString()).expect(0);
            List<String> logins = sql(LOGINS).rows();

            run("keys", "rewrap", "--master-key", kms.newMasterKey()).expect(0);
            Files.delete(folder.resolve("keystore"));
            run("keys", "rotate").expect(0);
            run("ingest", incident.flows().toString()).expect(0);
            List<String> flows = sql("SELECT src_ip FROM flows ORDER BY 1").rows();
            run("keys", "rewrap", "--master-key", "keystore:").expect(0);
            kms.proxy().goDown();

            assertThat(sql(LOGINS).rows()).isEqualTo(logins).anyMatch(row -> row.contains(Incident.ATTACKER));
            assertThat(sql("SELECT src_ip FROM flows ORDER BY 1").rows())
                    .isEqualTo(flows)
                    .isNotEmpty();
            run("verify").expect(0);
        }

        @Test
        void aQueryOverAThousandFilesAsksOnceForEachKey() throws Exception {
            KmsServer kms = start();
            run("init", "--master-key", kms.newMasterKey()).expect(0);
            ingestOneLoginADay(0, 500);
            run("keys", "rotate").expect(0);
            ingestOneLoginADay(500, 1000);
            kms.proxy().reset();

            assertThat(sql("SELECT count(DISTINCT day), count(src_ip), count(user_name) FROM auth")
                            .rows())
                    .containsExactly("1000\t1000\t1000");
            assertThat(kms.proxy().requests())
                    .filteredOn(request -> !request.isSignIn())
                    .hasSize(2);
        }

        @Test
        void anOutageIsAnErrorEvenWhenMasksAreAllowed() throws Exception {
            KmsServer kms = start();
            ingestUnderNewMasterKey(kms);
            kms.proxy().goDown();

            assertEveryQueryFailsWith("cannot reach");
            assertThat(sql("SELECT count(*) FROM auth").rows()).containsExactly("3");
        }

        @Test
        void throttlingIsRetriedBeforeItIsAnError() throws Exception {
            KmsServer kms = start();
            ingestUnderNewMasterKey(kms);

            kms.proxy().answerNext(2, kms.throttling());
            assertThat(sql(LOGINS).rows()).hasSize(3);
            kms.proxy().answerAll(kms.throttling());
            assertEveryQueryFailsWith("is throttling requests");
        }

        @Test
        void onlyARefusalTurnsIntoMasksAndOnlyOnRequest() throws Exception {
            KmsServer kms = start();
            String addresses = kms.newMasterKey();
            run("init", "--master-key", kms.newMasterKey(), "--master-key", "addresses=" + addresses)
                    .expect(0);
            ingestOneLoginADay(0, 3);
            kms.refuse(addresses);

            assertThat(sql(LOGINS).expect(1).err()).contains("'addresses'", "refuses you");
            assertThat(sql("SELECT DISTINCT user_name FROM auth").rows()).containsExactly("root");
            assertThat(run("sql", "--mask-missing", "--format=tsv", "SELECT count(src_ip), count(user_name) FROM auth")
                            .rows())
                    .containsExactly("0\t3");
        }

        String ingestUnderNewMasterKey(KmsServer kms) throws Exception {
            String masterKey = kms.newMasterKey();
            run("init", "--master-key", masterKey).expect(0);
            ingestOneLoginADay(0, 3);
            return masterKey;
        }

        void assertEveryQueryFailsWith(String message) {
            for (Outcome outcome : List.of(sql(LOGINS), run("sql", "--mask-missing", LOGINS))) {
                assertThat(outcome.expect(1).err()).contains(message);
                assertThat(outcome.out()).isEmpty();
            }
        }

        private void ingestOneLoginADay(int from, int to) throws IOException {
            List<String> lines = IntStream.range(from, to)
                    .mapToObj(day -> LocalDate.of(2020, 1, 1).plusDays(day) + "T10:00:00+00:00 web sshd[" + (day + 1)
                            + "]: Failed password for root from 192.0.2.7 port 4000 ssh2")
                    .toList();
            run("ingest", Files.write(folder.resolve(from + ".log"), lines).toString())
                    .expect(0);
        }

        private Outcome sql(String query) {
            return run("sql", "--format=tsv", query);
        }

        private Outcome run(String... arguments) {
            return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
        }
    }
}
