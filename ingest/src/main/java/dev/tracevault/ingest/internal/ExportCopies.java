package dev.tracevault.ingest.internal;

import dev.tracevault.capture.internal.TrafficAnalyzer;
import dev.tracevault.capture.internal.packet.DuplicateFilter;
import dev.tracevault.capture.internal.packet.Packet;
import dev.tracevault.model.internal.Hashes;
import dev.tracevault.model.internal.Source;
import java.util.Arrays;

/** Finds the copies among the packets of a capture that is read for its flow exports. */
public final class ExportCopies {
    private final DuplicateFilter[] filters = new DuplicateFilter[TrafficAnalyzer.SHARDS];

    public ExportCopies() {
        Arrays.setAll(filters, shard -> new DuplicateFilter());
    }

    /** By sender. A shard has a filter of its own, so what is found does not depend on how tasks share the shards. */
    public static int shardOf(Packet packet) {
        return packet.kind == Packet.Kind.IP
                ? (int) Hashes.mix(packet.srcHigh + packet.srcLow) & (TrafficAnalyzer.SHARDS - 1)
                : 0;
    }

    /** Returns whether the packet is a copy, and counts it if it is new to the source. */
    public boolean drops(Packet packet, Source source) {
        filters[shardOf(packet)].mark(packet);
        if (packet.kind == Packet.Kind.COPY && packet.offset >= source.startOffset()) {
            source.note(DuplicateFilter.NOTE);
        }
        return packet.kind == Packet.Kind.COPY;
    }
}
