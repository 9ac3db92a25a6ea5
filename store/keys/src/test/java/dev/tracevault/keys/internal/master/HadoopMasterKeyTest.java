package dev.tracevault.keys.internal.master;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.master.MasterKey.Issued;
import dev.tracevault.keys.internal.master.MasterKey.Purpose;
import dev.tracevault.testing.KmsProxy;
import dev.tracevault.testing.KmsServer;
import dev.tracevault.testing.MiniKms;
import java.security.PrivilegedAction;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HadoopMasterKeyTest extends KmsContract {
    private MiniKms kms;

    @Override
    KmsServer server() throws Exception {
        kms = MiniKms.shared();
        return kms;
    }

    @Override
    MasterKey masterKey(String keyUri) {
        return new HadoopMasterKey(keyUri);
    }

    @Test
    void keysAreNotFetchedByTheHundred() throws Exception {
        MasterKey wide = masterKey(kms.newMasterKey(256));
        assertOpens(wide, wide.issue(PURPOSE));
        assertThat(proxy.requests())
                .filteredOn(request -> request.action().matches("GET .*eek_op=generate.*"))
                .hasSizeBetween(1, 2)
                .allMatch(request -> request.action().matches(".*num_keys=1\\b.*"));
    }

    @Test
    void envelopesSurviveARoll() throws Exception {
        kms.roll(uri);
        Issued after = master.issue(PURPOSE);
        assertOpens(master, issued);
        assertOpens(master, after);
        assertThat(Stream.of(issued, after).map(key -> Envelope.fromBase64(key.envelope())
                        .orElseThrow()
                        .encryptedBy()))
                .satisfiesExactly(old -> assertThat(old).endsWith("@0"), rolled -> assertThat(rolled)
                        .endsWith("@1"));
    }

    @Test
    void anotherPurposeGetsAnotherKey() {
        assertThat(Stream.of(
                                PURPOSE,
                                new Purpose("vault-2", "addresses"),
                                new Purpose("vault-1", "raw"),
                                new Purpose("a b", "c"),
                                new Purpose("a", "b c"))
                        .map(purpose -> master.open(issued.envelope(), purpose).id()))
                .doesNotHaveDuplicates();
    }

    @Test
    void anotherKeysEnvelopeIsNotRecognised() throws Exception {
        String foreign = masterKey(kms.newMasterKey()).issue(PURPOSE).envelope();
        assertFails(() -> master.open(foreign, PURPOSE), Reason.DAMAGED, "backup");
    }

    @Test
    void aDeletedKeyIsUnknown() throws Exception {
        kms.delete(uri);
        assertFails(this::open, Reason.UNKNOWN, "hadoop key list");
        uri += "-never-made";
        assertFails(() -> masterKey(uri).issue(PURPOSE), Reason.UNKNOWN, uri + "; check its name");
    }

    @Test
    void oneUsersSignInDoesNotServeAnother() throws Exception {
        kms.refuse(uri);
        as("someone-else", () -> assertOpens(master, issued));
        assertFails(this::open, Reason.DENIED, "ask its administrator");
    }

    @Test
    void throttlingIsRecognisedWhileSigningIn() {
        proxy.answerAll(kms.throttling());
        assertFails(() -> as("newcomer", this::open), Reason.THROTTLED, "429");
    }

    @Test
    void aFailingHostIsPassedOver() {
        // Two names for the proxy, which fails whichever is asked first.
        MasterKey balanced = masterKey(uri.replace("127.0.0.1", "localhost;127.0.0.1"));
        AtomicBoolean first = new AtomicBoolean(true);
        proxy.answer(request -> request.isDecrypt() && first.getAndSet(false), new KmsProxy.Answer(500, ""));
        assertOpens(balanced, issued);
        assertThat(proxy.requests()).filteredOn(KmsProxy.Request::isDecrypt).hasSize(2);
    }

    private static void as(String user, Runnable action) {
        UserGroupInformation.createRemoteUser(user).doAs((PrivilegedAction<Void>) () -> {
            action.run();
            return null;
        });
    }
}
