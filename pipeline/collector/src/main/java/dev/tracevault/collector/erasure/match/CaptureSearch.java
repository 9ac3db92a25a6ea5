package dev.tracevault.collector.erasure.match;

import dev.tracevault.capture.CaptureReader;
import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.ingest.format.DecoderContext;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.TrafficFormat;
import dev.tracevault.model.Column;
import dev.tracevault.model.Content;
import dev.tracevault.model.DiscardedRows;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Searches one capture's packets, and also the rows that they decode to. Those show a URL that two segments share, or a
 * name that DNS has compressed.
 */
final class CaptureSearch implements PacketConsumer {
    /** Ends the reading of the capture. */
    private static final class CertainlyFound extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Identifier identifier;
    private final PacketSearch packets;
    private final TrafficAnalyzer analyzer;
    private Presence found = Presence.ABSENT;

    CaptureSearch(Identifier identifier) {
        this.identifier = identifier;
        this.packets = new PacketSearch(identifier);
        Map<String, RowWriter> writers = new HashMap<>();
        RowSink sink = table -> writers.computeIfAbsent(table.name(), name -> new SearchingWriter(table));
        this.analyzer =
                TrafficFormat.newAnalyzer(DecoderContext.ofTask(DecodingOptions.DEFAULTS, () -> sink, List.of()));
    }

    Presence in(Source source, CaptureFormat format, Content content) {
        CaptureReader reader = new CaptureReader(Runnable::run, 1, CaptureReader.DEFAULT_SPLIT_BYTES, this);
        try {
            reader.read(source, format, content);
            reader.finish();
            analyzer.finish();
            return found;
        } catch (CertainlyFound stopped) {
            return Presence.CERTAIN;
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    @Override
    public void accept(Packet packet) {
        found = found.or(packets.in(packet));
        if (found == Presence.CERTAIN) {
            throw new CertainlyFound();
        }
        analyzer.accept(packet);
    }

    @Override
    public CompletableFuture<?> flush() {
        return analyzer.flush();
    }

    /** Tests the cells that it is given, and stores nothing. */
    private final class SearchingWriter extends DiscardedRows {
        private final BitSet searched = new BitSet();

        SearchingWriter(Table table) {
            identifier.columnsOf(table).forEach(column -> searched.set(column.index()));
        }

        @Override
        public void setUtf8(Column column, byte[] bytes, int offset, int length) {
            if (searched.get(column.index()) && identifier.isQuotedIn(bytes, offset, offset + length)) {
                found = Presence.CERTAIN;
            }
        }

        @Override
        public void setAddress(Column column, boolean ipv6, long high, long low) {
            if (identifier.isAddress(ipv6, high, low)) {
                found = Presence.CERTAIN;
            }
        }
    }
}
