package dev.tracevault.keys.internal;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.master.MasterKey;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/**
 * The keystore's master keys that have one label, of which there is one for each key name. An envelope is {@code id (8)
 * | wrapped key}.
 */
record KeystoreMasterKey(Keystore keystore, String label) implements MasterKey {
    private static final int ID_BYTES = 8;

    static String idIn(String envelope) {
        return HexFormat.of().formatHex(Arrays.copyOf(Base64.getDecoder().decode(envelope), ID_BYTES));
    }

    @Override
    public Issued issue(Purpose purpose) {
        SecretKey master = keystore.ownKey(purpose.keyName(), label);
        SecretKey key = SecretKey.generate();
        byte[] wrapped = master.wrap(key, context(purpose));
        ByteBuffer envelope = ByteBuffer.allocate(ID_BYTES + wrapped.length)
                .put(HexFormat.of().parseHex(master.id()))
                .put(wrapped);
        return new Issued(key, Base64.getEncoder().encodeToString(envelope.array()));
    }

    @Override
    public SecretKey open(String envelope, Purpose purpose) {
        byte[] bytes = Base64.getDecoder().decode(envelope);
        return keystore.key(purpose.keyName(), idIn(envelope))
                .unwrap(Arrays.copyOfRange(bytes, Math.min(ID_BYTES, bytes.length), bytes.length), context(purpose))
                .orElseThrow(() -> new KeyUnavailableException(
                        purpose.keyName(),
                        Reason.DAMAGED,
                        "its envelope is damaged: the master key in " + keystore.path() + " does not open it"));
    }

    private static String context(Purpose purpose) {
        return "tracevault envelope " + purpose.owner() + " " + purpose.keyName();
    }
}
