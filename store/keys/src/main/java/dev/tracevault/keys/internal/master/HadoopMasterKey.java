package dev.tracevault.keys.internal.master;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A key in Hadoop KMS or Ranger KMS. Hadoop's client is loaded by the first request. */
public final class HadoopMasterKey implements MasterKey {
    /**
     * Hadoop's URI of a KMS, in which ";" separates equivalent hosts, followed by the key's name. The repeated groups
     * are bounded, because each repetition uses stack space.
     */
    private static final Pattern SYNTAX = Pattern.compile(
            "(?<server>kms://https?@[\\w.-]+(?:;[\\w.-]+){0,63}:\\d{1,5}(?:/[\\w.~-]+){1,16})/(?<name>[^/@\\s]+)");

    private final URI server;
    private final String name;

    public HadoopMasterKey(String uri) {
        Matcher matcher = SYNTAX.matcher(uri);
        if (!matcher.matches()) {
            throw new TracevaultException("'" + uri + "' does not name a Hadoop KMS key; write"
                    + " kms://https@HOST:PORT/kms/KEYNAME, or http in place of https");
        }
        this.server = URI.create(matcher.group("server"));
        this.name = matcher.group("name");
    }

    @Override
    public Issued issue(Purpose purpose) {
        HadoopKms kms = new HadoopKms(server, name, purpose.keyName());
        Envelope envelope = kms.generate();
        return new Issued(bind(kms.decrypt(envelope), purpose), envelope.toBase64());
    }

    @Override
    public SecretKey open(String envelope, Purpose purpose) {
        Envelope read = Envelope.fromBase64(envelope)
                .orElseThrow(() -> new KeyUnavailableException(
                        purpose.keyName(), Reason.DAMAGED, Envelope.notRecognisedBy(server + "/" + name)));
        return bind(new HadoopKms(server, name, purpose.keyName()).decrypt(read), purpose);
    }

    /**
     * Derives a 256-bit key that is bound to its purpose. Hadoop's keys may have only 128 bits, and its requests have
     * no encryption context.
     */
    private static SecretKey bind(byte[] secret, Purpose purpose) {
        String owner = purpose.owner();
        // Including the owner's length keeps two different purposes from giving the same text.
        return SecretKey.derive(
                secret, "tracevault hadoop kms " + owner.length() + " " + owner + " " + purpose.keyName());
    }
}
