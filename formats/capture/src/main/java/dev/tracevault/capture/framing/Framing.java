package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.PacketBatch;

/** How a capture's records are laid out at some point in the file. Framings are values: equal ones read alike. */
public interface Framing {
    /** The most that a record may claim, so that a damaged length cannot exhaust memory. */
    int MAX_RECORD_BYTES = 16 << 20;

    /**
     * Reads the record at the window's position and moves past it, appending to the batch if it is a packet.
     *
     * @return the framing of the next record
     * @throws DamagedRecordException with the position and the batch unchanged
     */
    Framing readRecord(Window window, PacketBatch batch) throws DamagedRecordException;

    /**
     * The length of the record that seems to start at an index of the window, or 0 if none does. Payloads can look like
     * records, so this is only a guess.
     */
    int plausibleLength(Window window, int at);
}
