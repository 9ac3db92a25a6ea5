package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.testing.S3Server;
import dev.tracevault.vault.folder.Layout;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

final class S3VaultTest extends RemoteVaultContract {
    private static final String PUT_OF_AN_ENTRY = "PUT .*/log/\\d+\\.json";

    private static S3Server server;

    @BeforeAll
    static void start() throws Exception {
        server = S3Server.shared();
        server.settings().forEach(HadoopSettings.get()::set);
    }

    @AfterEach
    void everyInterferenceHappened() {
        assertThat(server.hasUnusedInterference()).isFalse();
    }

    @Override
    String newPlace() {
        return server.newBucket("vault-" + UUID.randomUUID());
    }

    @Test
    void theServerEnforcesConditionalPuts() {
        String object = "/" + folder.toUri().getHost() + "/object";

        assertThat(server.put(object, Map.of("If-None-Match", "*"))).isEqualTo(200);
        assertThat(server.put(object, Map.of("If-None-Match", "*"))).isEqualTo(412);
        assertThat(server.put(object, Map.of("If-Match", "\"another\""))).isEqualTo(412);
    }

    @Test
    void aServerThatIgnoresThemIsRefused() {
        folder = Places.of(server.newBucket(S3Server.IGNORES_CONDITIONS) + "/vault");

        assertThatThrownBy(this::open).hasMessageContaining("ignores If-None-Match");
        assertThat(Vault.existsAt(folder)).isFalse();
    }

    @Test
    void aClientThatCannotSendThemIsRefused() {
        HadoopSettings.get().set("fs.s3a.bucket.switched-off.create.conditional.enabled", "false");
        folder = Places.of(server.newBucket("switched-off") + "/vault");

        assertThatThrownBy(this::open).hasMessageContaining("writers could overwrite each other's commits");
        assertThat(Layout.namesIn(folder)).isEmpty();
    }

    @Test
    void aCommitWhoseAnswerIsLostCountsOnce() {
        server.once(PUT_OF_AN_ENTRY, forward -> {
            forward.run();
            return 500;
        });

        Samples.commit(open(), 0, 10);

        assertThat(open().snapshot().version()).isOne();
        assertSettledWith(0, 10);
    }

    @Test
    void aCommitThatIsTurnedAwayWithAConflictIsSentAgain() {
        server.once(PUT_OF_AN_ENTRY, forward -> 409);

        Samples.commit(open(), 0, 10);

        assertSettledWith(0, 10);
    }

    @Test
    void aCommitThatArrivesAfterItsWriterGaveUpHasItsFiles() {
        AtomicReference<Runnable> delayed = new AtomicReference<>();
        server.once(PUT_OF_AN_ENTRY, forward -> {
            delayed.set(forward);
            return 405;
        });
        server.once("HEAD .*/log/\\d+\\.json", forward -> 405);

        assertThatThrownBy(() -> Samples.commit(open(), 0, 10)).hasMessageContaining("may still have made the commit");
        delayed.get().run();

        takeOver();
        assertSettledWith(0, 10);
    }

    @Test
    void aWriterTakenOverWhileItsEntryIsOnItsWayCommitsNothing() {
        server.once(PUT_OF_AN_ENTRY, forward -> {
            takeOver();
            forward.run();
            return 0;
        });

        assertThatThrownBy(() -> Samples.commit(open(), 0, 10)).hasMessageContaining("took this one for dead");

        assertSettledWith(0, 0);
    }

    @Test
    void aManifestThatIsHeldUpNeverLandsOnANewerOne() {
        Samples.commit(open(), 0, 10);
        server.once("PUT .*/vault/vault\\.json", forward -> {
            open().keyChanges().rotate(List.of());
            Samples.commit(open(), 10, 20);
            forward.run();
            return 0;
        });

        open().keyChanges().rotate(List.of());

        assertSettledWith(0, 20);
    }

    @Test
    void evidenceTooLargeForOneRequestIsUploadedAndMovedInParts() throws IOException {
        HadoopSettings.get().set("fs.s3a.bucket.parts.multipart.size", "5M");
        HadoopSettings.get().set("fs.s3a.bucket.parts.multipart.threshold", "5M");
        folder = Places.of(server.newBucket("parts") + "/vault");
        byte[] original = new byte[11 << 20];
        new Random(1).nextBytes(original);
        Vault vault = open();
        String path;

        try (Transaction transaction = vault.begin(null)) {
            StagedEvidence evidence = transaction.stageEvidence(new ByteArrayInputStream(original), 2);
            path = evidence.path();
            transaction.add(evidence, 0, 0);
            Samples.commit(transaction);
            assertThat(transaction.warning()).isEmpty();
        }

        assertThat(server.takeRequests()).anyMatch(request -> request.matches("PUT .*/evidence/.*partNumber=3.*"));
        try (RandomInput kept = new PartCache(vault.openEvidence(vault.snapshot(), path), 1)) {
            assertThat(Arrays.equals(kept.read(0, original.length), original)).isTrue();
        }
        assertSettledWith(0, 0);
    }

    @Test
    void readingTakesTwoRequestsForEachFileAndOneListing() {
        Samples.commit(open(), 0, 10);
        Samples.commit(open(), 10, 20);
        server.takeRequests();

        Samples.numbers(Vault.open(folder, Samples.keystore(home)));

        // The manifest, two entries and two data files.
        assertThat(server.takeRequests()).hasSizeLessThanOrEqualTo(5 * 2 + 1);
    }
}
