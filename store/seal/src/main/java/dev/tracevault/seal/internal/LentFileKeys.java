package dev.tracevault.seal.internal;

import java.io.Serializable;
import java.util.HashMap;

/** The keys of some sealed files, for the tasks of one job. It must travel only over an encrypted channel. */
public final class LentFileKeys implements Serializable {
    private static final long serialVersionUID = 1;

    private final HashMap<String, byte[]> byWrappedKey = new HashMap<>();

    public void add(Parts parts) {
        byWrappedKey.put(parts.header().wrappedFileKey(), parts.fileKey().exposeBytes());
    }

    /** A key ring that opens only the files that were added. */
    public KeyRing ring() {
        return KeyRing.ofLent(byWrappedKey::get);
    }
}
