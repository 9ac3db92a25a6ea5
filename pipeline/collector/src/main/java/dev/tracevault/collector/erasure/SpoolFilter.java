package dev.tracevault.collector.erasure;

import dev.tracevault.collector.spool.RecordCodec;
import dev.tracevault.collector.spool.SpoolRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Filters a spool's blocks record by record. */
abstract class SpoolFilter extends BlockFilter {
    @Override
    final byte[] filter(byte[] block) {
        long before = records;
        List<SpoolRecord> kept = new ArrayList<>();
        RecordCodec.readAll(block, record -> {
            Optional<SpoolRecord> left = leftOf(record);
            left.ifPresent(kept::add);
            records += left.equals(Optional.of(record)) ? 0 : 1;
        });
        return records == before ? block : RecordCodec.writeAll(kept);
    }

    /** Returns the record as it is, a part of it, or nothing. */
    abstract Optional<SpoolRecord> leftOf(SpoolRecord record);
}
