package dev.tracevault.keys.internal.master;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.master.MasterKey.Issued;
import dev.tracevault.keys.internal.master.MasterKey.Purpose;
import dev.tracevault.testing.KmsProxy;
import dev.tracevault.testing.KmsServer;
import dev.tracevault.testing.Moto;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AwsMasterKeyTest extends KmsContract {
    private static final String PRIMARY = "arn:aws:kms:us-east-2:111122223333:key/mrk-" + "1234abcd".repeat(4);
    private static final String ZEROS = Base64.getEncoder().encodeToString(new byte[32]);

    private Moto moto;

    @Override
    KmsServer server() throws Exception {
        moto = Moto.shared();
        return moto;
    }

    @Override
    MasterKey masterKey(String keyUri) {
        return new AwsMasterKey(keyUri);
    }

    @Test
    void bothRequestsNameTheKeyAndThePurpose() {
        assertOpens(master, master.issue(PURPOSE));
        assertThat(proxy.requests())
                .extracting(KmsProxy.Request::action)
                .containsExactly("TrentService.GenerateDataKey", "TrentService.Decrypt");
        assertThat(proxy.requests()).allSatisfy(request -> assertThat(request.body())
                .contains(
                        "\"KeyId\":\"" + uri.substring("aws-kms://".length()) + "\"",
                        "\"tracevault:owner\":\"vault-1\"",
                        "\"tracevault:key\":\"addresses\""));
    }

    @Test
    void anEnvelopeOpensForItsOwnPurposeOnly() {
        assertFails(
                () -> master.open(issued.envelope(), new Purpose("vault-2", "addresses")), Reason.DAMAGED, "backup");
        assertFails(() -> master.open(issued.envelope(), new Purpose("vault-1", "raw")), Reason.DAMAGED, "backup");
    }

    @Test
    void aKeyIsNamedByItsIdOrAnAliasArnToo() throws Exception {
        String arn = moto.newKey(Moto.REGION);
        moto.createAlias("alias/team/named", arn);
        for (String name : List.of(arn.replaceFirst(".*/", ""), arn.replaceFirst("key/.*", "alias/team/named"))) {
            MasterKey named = masterKey("aws-kms://" + name);
            assertOpens(named, named.issue(PURPOSE));
        }
    }

    @Test
    void movingAnAliasLosesNothing() throws Exception {
        String first = moto.newKey(Moto.REGION);
        String second = moto.newKey(Moto.REGION);
        moto.createAlias("alias/moving", first);
        MasterKey byAlias = masterKey("aws-kms://alias/moving");
        Issued before = byAlias.issue(PURPOSE);
        moto.moveAlias("alias/moving", second);
        Issued after = byAlias.issue(PURPOSE);
        proxy.reset();

        assertOpens(byAlias, before);
        assertOpens(byAlias, after);
        // AWS refuses a Decrypt whose KeyId leads to another key. moto does not, so look at what was sent.
        assertThat(proxy.requests().get(0).body()).contains(first);
        assertThat(proxy.requests().get(1).body()).contains(second);
    }

    @Test
    void anArnsRegionWins() throws Exception {
        MasterKey elsewhere = masterKey("aws-kms://" + moto.newKey("ap-south-1"));
        assertOpens(elsewhere, elsewhere.issue(PURPOSE));
        assertThat(proxy.requests()).hasSize(2).allMatch(request -> request.authorization()
                .contains("/ap-south-1/kms/"));
    }

    @Test
    void aKeyThatDoesNotExistIsUnknown() {
        uri = "aws-kms://alias/absent";
        assertFails(() -> masterKey(uri).issue(PURPOSE), Reason.UNKNOWN, "check its name");
    }

    @ParameterizedTest
    @CsvSource({
        "400, DisabledException, DISABLED, enable it",
        "400, KMSInvalidStateException, DISABLED, pending deletion",
        "400, UnrecognizedClientException, UNAUTHENTICATED, sign in again",
        "400, ExpiredTokenException, UNAUTHENTICATED, sign in again",
        "400, InvalidKeyUsageException, UNKNOWN, symmetric",
        "400, IncorrectKeyException, DAMAGED, backup",
        "500, KeyUnavailableException, UNREACHABLE, try again",
        "503, DependencyTimeoutException, UNREACHABLE, try again",
        "429, TooBusy, THROTTLED, try again later",
        "500, KMSInternalException, UNREACHABLE, KMSInternalException"
    })
    void eachAnswerHasItsReason(int status, String code, Reason reason, String words) {
        proxy.answerAll(Moto.error(status, code));
        assertFails(this::open, reason, words);
    }

    @ParameterizedTest
    @CsvSource({"500, KMSInternalException", "400, NotFoundException", "400, KMSInvalidStateException"})
    void aReplicaInOurRegionStandsInForAMultiRegionKey(int status, String code) {
        proxy.answer(request -> request.body().contains(PRIMARY), Moto.error(status, code));
        proxy.answer(
                request -> request.body().contains(PRIMARY.replace("us-east-2", Moto.REGION))
                        && request.authorization().contains("/" + Moto.REGION + "/kms/"),
                new KmsProxy.Answer(200, "{\"Plaintext\": \"" + ZEROS + "\"}"));

        assertThat(master.open(envelopeOf(PRIMARY, 100), PURPOSE).exposeBytes()).isEqualTo(new byte[32]);
    }

    @Test
    void aReplicasRefusalDoesNotHideAnOutage() {
        proxy.answer(request -> request.body().contains(PRIMARY), Moto.error(500, "KMSInternalException"));
        proxy.answerAll(Moto.error(400, "AccessDeniedException"));

        assertFails(() -> master.open(envelopeOf(PRIMARY, 100), PURPOSE), Reason.UNREACHABLE, PRIMARY);
    }

    @ParameterizedTest
    @CsvSource({
        "mrk-1234abcd1234abcd1234abcd1234abcd, AccessDeniedException, DENIED",
        "1234abcd-12ab-34cd-56ef-1234567890ab, NotFoundException, UNKNOWN"
    })
    void noReplicaIsAskedAfterARefusalOrForASingleRegionKey(String id, String code, Reason reason) {
        proxy.answerAll(Moto.error(400, code));

        assertFails(() -> master.open(envelopeOf(PRIMARY.replaceFirst("mrk-.*", id), 100), PURPOSE), reason, code);
        assertThat(proxy.requests()).hasSize(1);
    }

    @Test
    void aCiphertextLongerThanKmsTakesIsDamaged() {
        assertFails(() -> master.open(envelopeOf(PRIMARY, 6145), PURPOSE), Reason.DAMAGED, "backup");
        assertThat(proxy.requests()).isEmpty();
    }

    @Test
    void aKeyThatCouldNotBeOpenedLaterIsNotUsed() {
        String answer = "{\"KeyId\": \"%s\", \"Plaintext\": \"%s\", \"CiphertextBlob\": \"AAAA\"}";
        proxy.answerNext(1, new KmsProxy.Answer(200, answer.formatted("no ARN", ZEROS)));
        assertFails(() -> master.issue(PURPOSE), Reason.UNREACHABLE, "holds no key");
        proxy.answerNext(1, new KmsProxy.Answer(200, answer.formatted(PRIMARY, "AAAA")));
        assertFails(() -> master.issue(PURPOSE), Reason.UNREACHABLE, "holds no key");
    }

    private static String envelopeOf(String arn, int ciphertextBytes) {
        return new Envelope(arn, new byte[ciphertextBytes]).toBase64();
    }
}
