package dev.tracevault.ingest.nfdump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.model.Content;
import dev.tracevault.model.Micros;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.NfdumpField;
import dev.tracevault.netflow.NfdumpFlows;
import dev.tracevault.text.BadTextException;
import dev.tracevault.text.ByteOrderMarks;
import dev.tracevault.text.DateOrder;
import dev.tracevault.text.TextRecord;
import dev.tracevault.text.TextRecords;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A CSV or JSON export of nfdump's. */
public final class NfdumpExport {
    private final NfdumpLayout layout;
    private final Charset charset;
    private final int markBytes;
    private final String head;

    private NfdumpExport(NfdumpLayout layout, Charset charset, int markBytes, String head) {
        this.layout = layout;
        this.charset = charset;
        this.markBytes = markBytes;
        this.head = head;
    }

    /** Empty unless an input's first bytes are those of an export. */
    public static Optional<NfdumpExport> of(byte[] head) throws IOException {
        ByteOrderMarks.Encoding encoding = ByteOrderMarks.read(head);
        // Every field that is stored is ASCII, and a charset with one byte for each character keeps offsets exact.
        Charset charset = encoding.charset().equals(UTF_8) ? ISO_8859_1 : encoding.charset();
        String text = new String(head, encoding.markBytes(), head.length - encoding.markBytes(), charset);
        return NfdumpLayout.of(text).map(layout -> new NfdumpExport(layout, charset, encoding.markBytes(), text));
    }

    /** For output that is known to be that of {@code -o json}. */
    static NfdumpExport ofJsonArray() {
        return new NfdumpExport(new NfdumpLayout.Json(false), ISO_8859_1, 0, "");
    }

    public String kind() {
        return layout.kind();
    }

    /** The start of the first flow, precisely enough to put exports in order; 0 if it cannot be read. */
    public long startMicros() throws IOException {
        return layout.open(new StringReader(head)).sample(1).stream()
                .map(record -> new FieldNames().fieldsOf(record).getOrDefault(NfdumpField.FIRST, ""))
                .flatMap(text -> Stream.ofNullable(DateOrder.DAY_FIRST.parse(text, ZoneOffset.UTC)))
                .mapToLong(Micros::of)
                .findFirst()
                .orElse(0);
    }

    /** Decodes the records after the source's start offset, and tells the source where they end. */
    public void read(Content content, Source source, NfdumpFlows flows) {
        ContentStream bytes = new ContentStream(content);
        FieldNames names = new FieldNames();
        long endOffset = source.startOffset();
        try {
            bytes.skipNBytes(markBytes);
            TextRecords records = layout.open(new InputStreamReader(bytes, charset));
            for (TextRecord record = records.next(); record != null; ) {
                TextRecord following = isShort(record) ? records.next() : null;
                if (isShort(record) && following == null && offsetOf(record.end()) > bytes.position()) {
                    throw new BadTextException("its last record, at line " + record.line() + ", is cut short");
                }
                if (offsetOf(record.start()) < source.startOffset()) {
                    flows.recall(names.fieldsOf(record));
                } else {
                    write(record, names, source, flows);
                    endOffset = Math.min(offsetOf(record.end()), bytes.position());
                }
                record = following == null ? records.next() : following;
            }
            source.end(bytes.position(), null);
        } catch (IOException e) {
            source.end(endOffset, e instanceof BadTextException ? e.getMessage() : InputFinder.explain(e));
        }
    }

    private static void write(TextRecord record, FieldNames names, Source source, NfdumpFlows flows) {
        source.countRecords(1);
        if (isShort(record) || record.width() > record.names().size()) {
            source.skip("rows with more or fewer cells than the header");
            return;
        }
        Map<NfdumpField, String> fields = names.fieldsOf(record);
        if (!fields.containsKey(NfdumpField.FIRST) && !fields.containsKey(NfdumpField.EVENT_TIME)) {
            source.skip("records without a time");
            return;
        }
        if (!fields.containsKey(NfdumpField.BYTES) || !fields.containsKey(NfdumpField.PACKETS)) {
            source.note("flow records without a count of packets or of bytes");
        }
        if (!fields.containsKey(NfdumpField.SRC_ADDRESS) || !fields.containsKey(NfdumpField.DST_ADDRESS)) {
            source.note("flow records without an address");
        }
        flows.write(fields, source);
    }

    private static boolean isShort(TextRecord record) {
        return record.cells().size() < record.names().size();
    }

    private long offsetOf(long characters) {
        return markBytes + characters * (charset.equals(ISO_8859_1) ? 1 : 2);
    }

    /** Looks names up only when they differ from those of the record before. */
    private static final class FieldNames {
        private List<String> names = List.of();
        private List<Optional<NfdumpField>> fields = List.of();

        Map<NfdumpField, String> fieldsOf(TextRecord record) {
            if (!record.names().equals(names)) {
                names = record.names();
                fields = names.stream()
                        .map(name -> Optional.ofNullable(NfdumpField.named(name)))
                        .toList();
            }
            Map<NfdumpField, String> values = new EnumMap<>(NfdumpField.class);
            for (int index = 0; index < Math.min(fields.size(), record.cells().size()); index++) {
                String cell = record.cells().get(index);
                if (!cell.isEmpty() && fields.get(index).isPresent()) {
                    values.merge(fields.get(index).get(), cell, FieldNames::inUse);
                }
            }
            return values;
        }

        /** A record may have both an IPv4 and an IPv6 address, with zeros in the one that it does not use. */
        private static String inUse(String one, String other) {
            boolean isZero = one.equals("0.0.0.0") || one.equals("::");
            return (isZero && !other.equals("::")) ? other : one;
        }
    }
}
