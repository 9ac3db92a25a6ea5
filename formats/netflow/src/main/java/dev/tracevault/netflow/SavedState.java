package dev.tracevault.netflow;

import java.io.Serializable;

/**
 * A part of what a decoder knows of one session, for a later decoder. Parts may be restored in any order, and those of
 * decoders that ran in parallel are merged. They name exporters, so they are stored only encrypted.
 *
 * @param session the sender's address, its port, the protocol and the observation domain
 * @param heardMicros the time of the session's latest export
 * @param content Base64 of what {@link StateCodec} writes
 */
public record SavedState(String session, long heardMicros, String content) implements Serializable {
    /** Whether it comes from IPFIX files or nfdump's exports, rather than from datagrams. */
    public boolean isOfFiles() {
        return StateCodec.keyOf(this).isFile();
    }

    @Override
    public String toString() {
        return "SavedState";
    }
}
