package dev.tracevault.keys.internal.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.master.MasterKey.Issued;
import dev.tracevault.keys.internal.master.MasterKey.Purpose;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.testing.KmsProxy;
import dev.tracevault.testing.KmsServer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tests that a master key in any KMS must pass. */
abstract class KmsContract {
    static final Purpose PURPOSE = new Purpose("vault-1", "addresses");

    KmsServer server;
    KmsProxy proxy;
    String uri;
    MasterKey master;
    Issued issued;

    abstract KmsServer server() throws Exception;

    abstract MasterKey masterKey(String keyUri);

    @BeforeEach
    void issueAKey() throws Exception {
        server = server();
        proxy = server.proxy();
        uri = server.newMasterKey();
        master = masterKey(uri);
        issued = master.issue(PURPOSE);
        proxy.reset();
    }

    @Test
    void oneRequestOpensAnEnvelope() {
        assertOpens(masterKey(uri), issued);
        assertThat(proxy.requests())
                .filteredOn(request -> !request.isSignIn())
                .singleElement()
                .matches(KmsProxy.Request::isDecrypt);
    }

    @Test
    void threadsShareAClientAndGetKeysOfTheirOwn() {
        List<Issued> keys = IntStream.range(0, 16)
                .parallel()
                .mapToObj(n -> master.issue(PURPOSE))
                .toList();
        assertThat(keys).extracting(key -> key.key().id()).doesNotHaveDuplicates();
        keys.parallelStream().forEach(key -> assertOpens(master, key));
    }

    @Test
    void aBusyKmsIsAskedAgain() {
        proxy.answerNext(2, server.throttling());
        assertOpens(master, issued);
        assertThat(proxy.requests()).filteredOn(KmsProxy.Request::isDecrypt).hasSize(3);
        proxy.answerNext(2, new KmsProxy.Answer(503, ""));
        assertOpens(master, master.issue(PURPOSE));
    }

    @Test
    void aKmsThatStaysBusyIsReportedAsThrottling() {
        proxy.answerAll(server.throttling());
        assertFails(this::open, Reason.THROTTLED, "try again later");
        assertThat(proxy.requests()).hasSizeBetween(3, 10);
    }

    @Test
    void aRefusalIsNotRetried() throws Exception {
        server.refuse(uri);
        assertFails(this::open, Reason.DENIED, "ask its administrator");
        assertThat(proxy.requests()).filteredOn(KmsProxy.Request::isDecrypt).hasSize(1);
        assertFails(() -> master.issue(PURPOSE), Reason.DENIED, "ask its administrator");
    }

    @Test
    void aStoppedKmsIsUnreachableUntilItReturns() throws Exception {
        proxy.goDown();
        assertFails(this::open, Reason.UNREACHABLE, "Connection refused");
        assertFails(() -> master.issue(PURPOSE), Reason.UNREACHABLE, "Connection refused");
        proxy.reset();
        assertOpens(master, issued);
    }

    @Test
    @Tag("slow")
    void aSilentKmsIsGivenUp() {
        proxy.answerAll(KmsProxy.Answer.SILENCE);
        assertFails(this::open, Reason.UNREACHABLE, "timed out");
    }

    /**
     * The failure must not count as a refusal, or a broken gateway would turn a masked reader's real values into masks.
     */
    @ParameterizedTest
    @ValueSource(ints = {200, 400, 401, 403, 404, 500})
    void aPageFromSomeOtherServerIsNeitherAKeyNorARefusal(int status) {
        proxy.answerAll(new KmsProxy.Answer(status, "<html>Sorry</html>"));
        assertThatExceptionOfType(KeyUnavailableException.class)
                .isThrownBy(this::open)
                .withMessageContaining(uri)
                .matches(failure -> !failure.isWithheld());
    }

    @Test
    void aCutEnvelopeIsDamaged() {
        byte[] whole = Base64.getDecoder().decode(issued.envelope());
        for (int length : new int[] {0, 1, 5, whole.length - 1}) {
            String cut = Base64.getEncoder().encodeToString(Arrays.copyOf(whole, length));
            assertFails(() -> master.open(cut, PURPOSE), Reason.DAMAGED, "backup");
        }
        assertFails(() -> master.open("not Base64!", PURPOSE), Reason.DAMAGED, "backup");
    }

    SecretKey open() {
        return master.open(issued.envelope(), PURPOSE);
    }

    static void assertOpens(MasterKey with, Issued key) {
        assertThat(with.open(key.envelope(), PURPOSE).exposeBytes())
                .isEqualTo(key.key().exposeBytes());
    }

    void assertFails(ThrowingCallable call, Reason reason, String words) {
        assertThatExceptionOfType(KeyUnavailableException.class)
                .isThrownBy(call)
                .withMessageContainingAll("cannot get the key '", uri, words)
                .extracting(KeyUnavailableException::reason)
                .isEqualTo(reason);
    }
}
