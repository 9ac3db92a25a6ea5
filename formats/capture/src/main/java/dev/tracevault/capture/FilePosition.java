package dev.tracevault.capture;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Source;

/**
 * How far a capture file has been read. It sets the fields of a packet that depend on earlier packets, such as its
 * number.
 */
final class FilePosition {
    final Source source;
    long packetCount;
    long clockMicros;
    long mergeNanos;

    FilePosition(Source source, long packetsBefore, long clockMicros, long mergeNanos) {
        this.source = source;
        this.packetCount = packetsBefore;
        this.clockMicros = clockMicros;
        this.mergeNanos = mergeNanos;
    }

    FilePosition copy() {
        return new FilePosition(source, packetCount, clockMicros, mergeNanos);
    }

    void advance(Packet packet) {
        packet.source = source;
        packet.number = ++packetCount;
        packet.timeMicros = packet.timeNanos == Packet.NONE ? clockMicros : packet.timeNanos / 1000;
        packet.startsSecond = packet.timeMicros / 1_000_000 != clockMicros / 1_000_000;
        clockMicros = packet.timeMicros;
        mergeNanos = Math.max(mergeNanos, packet.timeNanos);
        packet.mergeNanos = mergeNanos;
    }
}
