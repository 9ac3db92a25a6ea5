package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Source;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Spots an export that a capture holds twice, as a capture from a mirror port or of all interfaces may. An export has a
 * time and a sequence number, so the same bytes from the same sender a moment later are a copy, whatever their route or
 * receiver.
 */
public final class DuplicateExports {
    private static final long WINDOW_MICROS = 1_000_000;
    private static final int MAX_EXPORTS = 65_536;

    private record Identity(long sourceId, Sender sender, long checksum) {}

    private final Map<Identity, Long> oldestFirst = new LinkedHashMap<>();

    // Two checksums, since 32 bits would now and then take different exports for the same.
    private final CRC32 first = new CRC32();
    private final CRC32C second = new CRC32C();

    public boolean isCopy(Export export, Source source) {
        if (!ExportProtocol.isExport(export)) {
            return false;
        }
        for (Iterator<Long> oldest = oldestFirst.values().iterator(); oldest.hasNext(); oldest.remove()) {
            if (isRecent(oldest.next(), export) && oldestFirst.size() < MAX_EXPORTS) {
                break;
            }
        }
        Long seenMicros = oldestFirst.putIfAbsent(identityOf(export, source), export.receivedMicros());
        return seenMicros != null && isRecent(seenMicros, export);
    }

    private static boolean isRecent(long micros, Export export) {
        return Math.abs(export.receivedMicros() - micros) < WINDOW_MICROS;
    }

    private Identity identityOf(Export export, Source source) {
        first.reset();
        first.update(export.bytes(), export.start(), export.length());
        second.reset();
        second.update(export.bytes(), export.start(), export.length());
        return new Identity(
                source.id(), export.sender(), Hashes.mix(first.getValue() << 32 | second.getValue()) + export.length());
    }
}
