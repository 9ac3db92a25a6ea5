package dev.tracevault.collector.erasure;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.collector.erasure.match.Identifier;
import dev.tracevault.collector.erasure.match.PacketSearch;
import dev.tracevault.collector.erasure.match.Presence;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CapturedFrame;
import dev.tracevault.collector.spool.SpoolRecord.ClockState;
import dev.tracevault.collector.spool.SpoolRecord.ExporterState;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.collector.spool.SpoolRecord.FollowedYear;
import dev.tracevault.collector.spool.SpoolRecord.HeldMessage;
import dev.tracevault.collector.spool.SpoolRecord.PendingRow;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.collector.spool.SpoolRecord.TemplateDatagram;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.SavedExporters;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportProtocol;
import dev.tracevault.netflow.Sender;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;

/**
 * Takes an identifier out of a spool. A datagram loses only the flows that hold it, and a followed file only those lines,
 * so the collector keeps its templates and its positions.
 */
final class IdentifierSpoolFilter extends SpoolFilter {
    private final Identifier identifier;
    private final PacketSearch search;
    private final PacketDecoder decoder = new PacketDecoder();
    private final Packet packet = new Packet();
    private final boolean mayNameExporter;

    IdentifierSpoolFilter(Identifier identifier) {
        this.identifier = identifier;
        this.search = new PacketSearch(identifier);
        this.mayNameExporter = identifier.columnsOf(SavedExporters.TABLE).contains(SavedExporters.SESSION);
    }

    @Override
    Optional<SpoolRecord> leftOf(SpoolRecord record) {
        if (identifier.isAddress(record.from())) {
            return Optional.empty();
        }
        if (record instanceof FlowDatagram datagram) {
            return leftOfFlows(datagram).map(SpoolRecord.class::cast);
        } else if (record instanceof TemplateDatagram templates) {
            return leftOfFlows(templates.datagram()).map(TemplateDatagram::new);
        } else if (record instanceof HeldMessage held) {
            return leftOfHeld(held);
        } else if (record instanceof FollowRecord followed) {
            hasKeptPosition |= identifier.isQuotedIn(followed.file());
            return Optional.of(followed instanceof FollowedLines lines ? leftOfLines(lines) : record);
        } else if (record instanceof FollowedYear year && identifier.isQuotedIn(year.lastHost())) {
            return Optional.of(new FollowedYear(year.file(), year.statedYear(), year.lastMicros(), ""));
        }
        return holds(record) ? Optional.empty() : Optional.of(record);
    }

    private boolean holds(SpoolRecord record) {
        if (record instanceof CapturedFrame frame) {
            return isInFrame(frame);
        } else if (record instanceof Received message) {
            return isQuotedIn(message);
        } else if (record instanceof PendingRow row) {
            return isInRow(row);
        } else if (record instanceof ExporterState exporter) {
            learnTemplates(exporter);
            return mayNameExporter && identifier.isQuotedIn(exporter.state().session());
        } else if (record instanceof ClockState clock) {
            hasKeptPosition |= identifier.isQuotedIn(clock.file());
        }
        return false;
    }

    private Optional<FlowDatagram> leftOfFlows(FlowDatagram datagram) {
        if (identifier.isAddress(datagram.from())) {
            return Optional.empty();
        }
        FlowDatagram left = search.without(exportOf(datagram))
                .map(bytes -> new FlowDatagram(
                        datagram.nanos(),
                        datagram.from(),
                        datagram.port(),
                        datagram.clockOffsetMicros(),
                        ByteBuffer.wrap(bytes)))
                .orElse(datagram);
        return left.equals(datagram) || left.bytes().hasRemaining() ? Optional.of(left) : Optional.empty();
    }

    /** A held message is an export or a line. */
    private Optional<SpoolRecord> leftOfHeld(HeldMessage held) {
        FlowDatagram message = new FlowDatagram(held.nanos(), held.from(), held.port(), 0, held.bytes());
        if (!ExportProtocol.isExport(exportOf(message))) {
            return isQuotedIn(message) ? Optional.empty() : Optional.of(held);
        }
        return leftOfFlows(message)
                .map(left -> new HeldMessage(
                        held.nanos(), held.from(), held.file(), held.port(), held.claimedMicros(), left.bytes()));
    }

    private FollowedLines leftOfLines(FollowedLines lines) {
        if (!isQuotedIn(lines)) {
            return lines;
        }
        byte[] text = lines.array();
        int end = lines.start() + lines.bytes().remaining();
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        int lineStart = lines.start();
        for (int at = lineStart; at < end; at++) {
            if (text[at] == '\n' || at == end - 1) {
                if (!identifier.isQuotedIn(text, lineStart, at + 1)) {
                    kept.write(text, lineStart, at + 1 - lineStart);
                }
                lineStart = at + 1;
            }
        }
        return lines.with(ByteBuffer.wrap(kept.toByteArray()));
    }

    private boolean isQuotedIn(Received message) {
        return identifier.isQuotedIn(
                message.array(),
                message.start(),
                message.start() + message.bytes().remaining());
    }

    private boolean isInFrame(CapturedFrame frame) {
        packet.bytes = frame.array();
        packet.frameStart = frame.start();
        packet.capturedBytes = frame.bytes().remaining();
        packet.wireBytes = frame.wireBytes();
        packet.linkType = frame.linkType();
        decoder.decode(packet);
        return search.in(packet) != Presence.ABSENT;
    }

    /** Only the cells are searched, because the names of the columns could pass for a user's. */
    private boolean isInRow(PendingRow row) {
        try {
            Map<String, Object> cells = JSON.std.mapFrom(row.json());
            Optional<Table> table = Tables.named(row.table());
            if (table.isPresent() && cells != null) {
                return identifier.columnsOf(table.get()).stream()
                        .anyMatch(column ->
                                cells.get(column.name()) instanceof String text && identifier.isQuotedIn(text));
            }
        } catch (IOException setAsideAsDamaged) {
            // It is searched as text.
        }
        return identifier.isQuotedIn(row.json());
    }

    private void learnTemplates(ExporterState exporter) {
        try {
            search.restore(exporter.state());
        } catch (RuntimeException setAsideAsDamaged) {
            // Data without its template is searched byte by byte.
        }
    }

    private static Export exportOf(FlowDatagram datagram) {
        int length = datagram.bytes().remaining();
        return new Export(
                datagram.array(),
                datagram.start(),
                datagram.start() + length,
                length,
                new Sender(datagram.from(), datagram.port()),
                0);
    }
}
