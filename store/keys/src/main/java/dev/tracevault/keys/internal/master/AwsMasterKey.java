package dev.tracevault.keys.internal.master;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.util.Base64;
import java.util.Optional;

/** A symmetric key in AWS KMS. The SDK is loaded by the first request. */
public final class AwsMasterKey implements MasterKey {
    private static final int KEY_BYTES = 32;

    private final AwsKeyId id;

    public AwsMasterKey(String uri) {
        this.id = Optional.of(uri)
                .filter(text -> text.startsWith(AwsKeyId.SCHEME))
                .flatMap(text -> AwsKeyId.parse(text.substring(AwsKeyId.SCHEME.length())))
                .orElseThrow(() -> new TracevaultException("'" + uri + "' does not name an AWS KMS key; write "
                        + AwsKeyId.SCHEME + " and then " + AwsKeyId.FORMS));
    }

    @Override
    public Issued issue(Purpose purpose) {
        AwsKms.DataKey made = AwsKms.generate(id, KEY_BYTES, purpose);
        return new Issued(new SecretKey(made.plaintext()), Base64.getEncoder().encodeToString(made.envelope()));
    }

    @Override
    public SecretKey open(String envelope, Purpose purpose) {
        Envelope opened = Envelope.fromBase64(envelope)
                .orElseThrow(() -> new KeyUnavailableException(
                        purpose.keyName(), Reason.DAMAGED, Envelope.notRecognisedBy(id.uri())));
        return new SecretKey(AwsKms.decrypt(opened, KEY_BYTES, purpose, id));
    }
}
