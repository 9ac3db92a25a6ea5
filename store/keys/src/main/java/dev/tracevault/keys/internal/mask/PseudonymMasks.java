package dev.tracevault.keys.internal.mask;

import static java.util.Objects.requireNonNull;

import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.IOException;
import org.apache.orc.DataMask;
import org.apache.orc.DataMaskDescription;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * Provides the pseudonym mask to ORC, through ServiceLoader. ORC stores a mask's parameters in clear, so the key is
 * passed in a thread-local variable instead.
 */
public final class PseudonymMasks implements DataMask.Provider {
    public static final String NAME = "tracevault_pseudonym";

    private static final ThreadLocal<SecretKey> KEY = new ThreadLocal<>();

    /** Creates an ORC writer. */
    public interface WriterFactory {
        org.apache.orc.Writer create() throws IOException;
    }

    public static org.apache.orc.Writer withKey(SecretKey key, WriterFactory writer) throws IOException {
        KEY.set(key);
        try {
            return writer.create();
        } finally {
            KEY.remove();
        }
    }

    @Override
    public @Nullable DataMask build(
            DataMaskDescription description, TypeDescription schema, DataMask.MaskOverrides overrides) {
        return description.getName().equals(NAME)
                ? new PseudonymMask(requireNonNull(KEY.get(), "no pseudonym key"))
                : null;
    }
}
