package dev.tracevault.capture.packet;

import java.util.Arrays;

/** Packets in capture order. The batch keeps its packet objects, so filling it again allocates nothing. */
public final class PacketBatch {
    private final RecordNotes notes = new RecordNotes();
    private final DropReports drops = new DropReports();
    private Packet[] packets = new Packet[256];
    private int size;

    /** Appends a packet that still holds old values, for the caller to overwrite. */
    public Packet append() {
        if (size == packets.length) {
            packets = Arrays.copyOf(packets, size * 2);
        }
        if (packets[size] == null) {
            packets[size] = new Packet();
        }
        return packets[size++];
    }

    public Packet get(int index) {
        return packets[index];
    }

    public int size() {
        return size;
    }

    public RecordNotes notes() {
        return notes;
    }

    public DropReports drops() {
        return drops;
    }

    public void clear() {
        drops.clear();
        notes.clear();
        size = 0;
    }
}
