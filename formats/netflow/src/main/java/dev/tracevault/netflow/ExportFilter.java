package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes the records that hold some value out of exports, and keeps their templates and other records. It tests field by
 * field, because neighbouring counters often spell an address by chance. Give it exports in the order they arrived.
 */
public final class ExportFilter {
    /** Says what to take out. */
    public interface Sought {
        /** Whether the address that starts at this index is sought. */
        boolean isAddressAt(byte[] bytes, int at, boolean ipv6);

        /** Whether a field that may be text, a sampled packet or a vendor's address holds the value. */
        boolean isInField(byte[] bytes, int from, int to);

        /** Whether bytes that cannot be split into fields may hold the value. */
        boolean mayBeIn(byte[] bytes, int from, int to);
    }

    private static final int MAX_LAYOUTS = 65_536;
    private static final int V5_ADDRESSES = 3;

    private record LayoutKey(Session.Key session, int templateId) {}

    private final Sought sought;
    private final Map<LayoutKey, FieldLayout> layouts = new HashMap<>();
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();

    public ExportFilter(Sought sought) {
        this.sought = sought;
    }

    /** Learns the templates in a decoder's saved state. */
    public void restore(SavedState saved) {
        Session session = new Session(StateCodec.keyOf(saved));
        StateCodec.restore(saved, session);
        for (boolean options : new boolean[] {false, true}) {
            for (int id : session.templates.ids(options)) {
                Template template = session.templates.of(id).current(Long.MAX_VALUE, Long.MIN_VALUE);
                if (template != null) {
                    layouts.put(new LayoutKey(session.key, id), new FieldLayout(template, session.key.ipfix()));
                }
            }
        }
    }

    /** Returns what is left of the export, which may be no bytes at all. The result is empty if nothing has to go. */
    public Optional<byte[]> without(Export export) {
        kept.reset();
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == null || export.length() < protocol.headerBytes) {
            keepUndecoded(export.bytes(), export.start(), export.end());
        } else {
            switch (protocol) {
                case NETFLOW_V5 -> filterV5(export);
                case NETFLOW_V9 -> filterV9(export);
                case IPFIX -> filterIpfix(export);
                case SFLOW_V5 -> kept.writeBytes(SflowFilter.without(export, sought));
            }
        }
        return kept.size() == export.length() ? Optional.empty() : Optional.of(kept.toByteArray());
    }

    private void filterV5(Export export) {
        byte[] bytes = export.bytes();
        int recordBytes = NetflowV5.lengthOf(1) - NetflowV5.HEADER_BYTES;
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        int count = export.u16(2);
        int at = export.start() + NetflowV5.HEADER_BYTES;
        for (int left = count; left > 0 && at + recordBytes <= export.end(); left--, at += recordBytes) {
            boolean isSought = false;
            for (int field = 0; field < V5_ADDRESSES; field++) {
                isSought |= sought.isAddressAt(bytes, at + Integer.BYTES * field, false);
            }
            if (isSought) {
                count--;
            } else {
                records.write(bytes, at, recordBytes);
            }
        }
        keepHeader(bytes, export.start(), NetflowV5.HEADER_BYTES, count);
        kept.writeBytes(records.toByteArray());
        keepUndecoded(bytes, at, export.end());
    }

    /** The header's count of records stays as it is, because the decoder does not use it. */
    private void filterV9(Export export) {
        int headerBytes = ExportProtocol.NETFLOW_V9.headerBytes;
        Session.Key session = new Session.Key(export.sender(), false, export.u32(16));
        kept.write(export.bytes(), export.start(), headerBytes);
        kept.writeBytes(filterSets(session, export.bytes(), export.start() + headerBytes, export.end()));
    }

    private void filterIpfix(Export export) {
        byte[] bytes = export.bytes();
        int headerBytes = ExportProtocol.IPFIX.headerBytes;
        int at = export.start();
        for (int length; at + headerBytes <= export.end() && (length = ExportFile.IPFIX.lengthAt(bytes, at)) > 0; ) {
            int end = Math.min(at + length, export.end());
            Session.Key session = new Session.Key(export.sender(), true, Bytes.u32(bytes, at + 12));
            byte[] sets = filterSets(session, bytes, at + headerBytes, end);
            keepHeader(bytes, at, headerBytes, headerBytes + sets.length);
            kept.writeBytes(sets);
            at = end;
        }
        keepUndecoded(bytes, at, export.end());
    }

    private byte[] filterSets(Session.Key session, byte[] bytes, int from, int to) {
        ByteArrayOutputStream sets = new ByteArrayOutputStream();
        int templateSetId = session.ipfix() ? 2 : 0;
        int at = from;
        while (to - at >= ExportProtocol.SET_HEADER_BYTES
                && Bytes.u16(bytes, at + 2) >= ExportProtocol.SET_HEADER_BYTES) {
            int id = Bytes.u16(bytes, at);
            int start = at + ExportProtocol.SET_HEADER_BYTES;
            int end = Math.min(at + Bytes.u16(bytes, at + 2), to);
            byte[] body;
            if (id == templateSetId || id == templateSetId + 1) {
                learn(session, id != templateSetId, bytes, start, end);
                body = Arrays.copyOfRange(bytes, start, end);
            } else {
                body = filterRecords(layoutOf(session, id), bytes, start, end);
            }
            if (body.length == end - start) {
                sets.write(bytes, at, end - at);
            } else if (body.length > 0) {
                sets.writeBytes(withSecondWord(
                        bytes, at, ExportProtocol.SET_HEADER_BYTES, ExportProtocol.SET_HEADER_BYTES + body.length));
                sets.writeBytes(body);
            }
            at = end;
        }
        if (!sought.mayBeIn(bytes, at, to)) {
            sets.write(bytes, at, to - at);
        }
        return sets.toByteArray();
    }

    private byte[] filterRecords(@Nullable FieldLayout layout, byte[] bytes, int from, int to) {
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        int at = from;
        for (int end; layout != null && (end = layout.endOfRecord(bytes, at, to)) > at; at = end) {
            if (!layout.holds(sought, bytes, at)) {
                records.write(bytes, at, end - at);
            }
        }
        if (!sought.mayBeIn(bytes, at, to)) {
            records.write(bytes, at, to - at);
        }
        return records.toByteArray();
    }

    private void learn(Session.Key session, boolean options, byte[] bytes, int from, int to) {
        if (layouts.size() > MAX_LAYOUTS) {
            layouts.clear();
        }
        for (int at = from; to - at >= 4; ) {
            if (Bytes.u16(bytes, at + 2) == 0) { // Padding, or a withdrawal.
                at += 4;
                continue;
            }
            Template template = new TemplateReader(session.ipfix(), options, bytes, at, to).read();
            if (template == null) {
                return;
            }
            FieldLayout layout = new FieldLayout(template, session.ipfix());
            layouts.put(new LayoutKey(session, Bytes.u16(bytes, at)), layout);
            if (session.sharesTemplates()) {
                layouts.put(new LayoutKey(session.shared(), Bytes.u16(bytes, at)), layout);
            }
            at += template.definition().length;
        }
    }

    private @Nullable FieldLayout layoutOf(Session.Key session, int templateId) {
        FieldLayout own = layouts.get(new LayoutKey(session, templateId));
        return own != null ? own : layouts.get(new LayoutKey(session.shared(), templateId));
    }

    private void keepHeader(byte[] bytes, int at, int headerBytes, int countOrLength) {
        kept.writeBytes(withSecondWord(bytes, at, headerBytes, countOrLength));
    }

    private void keepUndecoded(byte[] bytes, int from, int to) {
        if (!sought.mayBeIn(bytes, from, to)) {
            kept.write(bytes, from, to - from);
        }
    }

    /** Copies a header. Each kind has its count or its length in its second 16 bits. */
    private static byte[] withSecondWord(byte[] bytes, int at, int headerBytes, int value) {
        byte[] header = Arrays.copyOfRange(bytes, at, at + headerBytes);
        ByteBuffer.wrap(header).putShort(2, (short) value);
        return header;
    }
}
