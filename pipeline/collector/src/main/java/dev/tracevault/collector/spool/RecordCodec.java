package dev.tracevault.collector.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.collector.spool.SpoolRecord.CapturedFrame;
import dev.tracevault.collector.spool.SpoolRecord.ClockState;
import dev.tracevault.collector.spool.SpoolRecord.CommittedLine;
import dev.tracevault.collector.spool.SpoolRecord.CurrentFile;
import dev.tracevault.collector.spool.SpoolRecord.ExporterState;
import dev.tracevault.collector.spool.SpoolRecord.FileEnd;
import dev.tracevault.collector.spool.SpoolRecord.FileHeading;
import dev.tracevault.collector.spool.SpoolRecord.FileStart;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.collector.spool.SpoolRecord.FollowedYear;
import dev.tracevault.collector.spool.SpoolRecord.HeldMessage;
import dev.tracevault.collector.spool.SpoolRecord.PendingRow;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.collector.spool.SpoolRecord.TemplateDatagram;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.netflow.SavedState;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes and reads the spool's records. The manual's page of stored formats describes the layout. */
public final class RecordCodec {
    /** The most that a record takes, besides its name and content. */
    private static final int MAX_FIXED_BYTES = 48;

    /** As the first number of a committed line, this says that the second is its time. */
    private static final long HAS_TIME = -1;

    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    /** The one layout in which every kind is stored. The letter says what the name and the two numbers mean. */
    record Stored(
            char letter,
            long nanos,
            @Nullable IpAddress from,
            String name,
            long first,
            long second,
            ByteBuffer content) {
        int maxBytes() {
            return MAX_FIXED_BYTES + 3 * name.length() + content.remaining();
        }

        void writeTo(ByteBuffer out) {
            out.put((byte) letter).putLong(nanos);
            if (from == null) {
                out.put((byte) 0);
            } else {
                out.put((byte) (from.ipv6() ? 6 : 4)).put(from.toBytes());
            }
            byte[] nameBytes = name.getBytes(UTF_8);
            out.putChar((char) nameBytes.length).put(nameBytes).putLong(first).putLong(second);
            out.putInt(content.remaining()).put(content.duplicate());
        }
    }

    private RecordCodec() {}

    /** The records' bytes are views of the block. */
    public static void readAll(byte[] block, Consumer<SpoolRecord> action) {
        for (ByteBuffer in = ByteBuffer.wrap(block); in.hasRemaining(); ) {
            action.accept(read(in));
        }
    }

    /** Makes a block of the records. */
    public static byte[] writeAll(List<SpoolRecord> records) {
        List<Stored> all = records.stream().map(RecordCodec::encode).toList();
        ByteBuffer block =
                ByteBuffer.allocate(all.stream().mapToInt(Stored::maxBytes).sum());
        all.forEach(stored -> stored.writeTo(block));
        byte[] written = new byte[block.position()];
        block.get(0, written);
        return written;
    }

    /** Returns a copy that does not keep the record's block in memory. */
    public static SpoolRecord copyOf(SpoolRecord record) {
        Stored stored = encode(record);
        ByteBuffer copy = ByteBuffer.allocate(stored.maxBytes());
        stored.writeTo(copy);
        return read(copy.flip());
    }

    static Stored encode(SpoolRecord record) {
        if (record instanceof FlowDatagram flows) {
            return new Stored(
                    'E', flows.nanos(), flows.from(), "", flows.port(), flows.clockOffsetMicros(), flows.bytes());
        } else if (record instanceof SyslogMessage message) {
            return new Stored('S', message.nanos(), message.from(), "", message.port(), 0, message.bytes());
        } else if (record instanceof CapturedFrame frame) {
            return new Stored(
                    'P',
                    frame.nanos(),
                    null,
                    frame.interfaceName(),
                    frame.linkType(),
                    frame.wireBytes(),
                    frame.bytes());
        } else if (record instanceof FollowedLines lines) {
            return new Stored('L', lines.nanos(), null, lines.key(), lines.endOffset(), lines.headSum(), lines.bytes());
        } else if (record instanceof FileStart start) {
            return new Stored('L', start.nanos(), null, start.key(), start.firstLineSum(), start.headSum(), EMPTY);
        } else if (record instanceof FileEnd end) {
            return new Stored('L', end.nanos(), null, end.key(), end.offset(), end.tailSum(), EMPTY);
        } else if (record instanceof FileHeading heading) {
            return new Stored('L', 0, null, heading.key(), 0, 0, utf8(heading.lines()));
        } else if (record instanceof CurrentFile current) {
            return new Stored('L', current.nanos(), null, current.key(), current.slot(), 0, EMPTY);
        } else if (record instanceof ExporterState exporter) {
            SavedState state = exporter.state();
            return new Stored('X', 0, null, state.session(), state.heardMicros(), 0, utf8(state.content()));
        } else if (record instanceof TemplateDatagram templates) {
            FlowDatagram flows = templates.datagram();
            return new Stored('T', flows.nanos(), flows.from(), "", flows.port(), 0, flows.bytes());
        } else if (record instanceof PendingRow row) {
            return new Stored('R', row.micros() * 1000, null, row.table(), row.sourceId(), 0, utf8(row.json()));
        } else if (record instanceof ClockState clock) {
            return new Stored('C', 0, clock.from(), clock.file(), clock.device(), clock.timestampKind(), clock.clock());
        } else if (record instanceof HeldMessage held) {
            return new Stored(
                    'H', held.nanos(), held.from(), held.file(), held.port(), held.claimedMicros(), held.bytes());
        } else if (record instanceof FollowedYear year) {
            return new Stored('Y', 0, null, year.file(), year.statedYear(), year.lastMicros(), utf8(year.lastHost()));
        }
        CommittedLine line = (CommittedLine) record;
        OptionalLong micros = line.correctedMicros();
        return new Stored(
                'O', line.nanos(), line.from(), "", micros.isPresent() ? HAS_TIME : 0, micros.orElse(0), line.bytes());
    }

    private static SpoolRecord read(ByteBuffer in) {
        char letter = (char) in.get();
        long nanos = in.getLong();
        IpAddress from =
                switch (in.get()) {
                    case 4 -> new IpAddress(false, 0, Integer.toUnsignedLong(in.getInt()));
                    case 6 -> new IpAddress(true, in.getLong(), in.getLong());
                    default -> null;
                };
        String name = textOf(take(in, in.getChar()));
        long first = in.getLong();
        long second = in.getLong();
        ByteBuffer content = take(in, in.getInt());
        return switch (letter) {
            case 'E' -> new FlowDatagram(nanos, from, first, second, content);
            case 'S' -> new SyslogMessage(nanos, from, first, content);
            case 'P' -> new CapturedFrame(nanos, name, (int) first, second, content);
            case 'L' -> followRecord(nanos, name, first, second, content);
            case 'X' -> new ExporterState(new SavedState(name, first, textOf(content)));
            case 'T' -> new TemplateDatagram(new FlowDatagram(nanos, from, first, 0, content));
            case 'R' -> new PendingRow(name, nanos / 1000, first, textOf(content));
            case 'C' -> new ClockState(from, name, first, (int) second, content);
            case 'H' -> new HeldMessage(nanos, from, name, first, second, content);
            case 'Y' -> new FollowedYear(name, (int) first, second, textOf(content));
            case 'O' ->
                new CommittedLine(
                        nanos, from, first == HAS_TIME ? OptionalLong.of(second) : OptionalLong.empty(), content);
            default -> throw newerRelease();
        };
    }

    /** Tells the kinds apart by the word that {@link FollowRecord#key} puts after the file's name. */
    private static FollowRecord followRecord(long nanos, String key, long first, long second, ByteBuffer content) {
        int separator = key.indexOf('\0');
        if (separator < 0) {
            return new FollowedLines(nanos, key, first, second, content);
        }
        String file = key.substring(0, separator);
        String word = key.substring(separator + 1);
        if (word.startsWith("start")) {
            return new FileStart(nanos, file, Integer.parseInt(word.substring("start".length())), first, second);
        } else if (word.startsWith("end")) {
            return new FileEnd(nanos, file, Integer.parseInt(word.substring("end".length())), first, second);
        } else if (word.startsWith("heading")) {
            return new FileHeading(file, Integer.parseInt(word.substring("heading".length())), textOf(content));
        } else if (word.equals("current")) {
            return new CurrentFile(nanos, file, (int) first);
        }
        throw newerRelease();
    }

    private static TracevaultException newerRelease() {
        return new TracevaultException("the spool was written by a newer tracevault");
    }

    private static ByteBuffer utf8(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }

    private static String textOf(ByteBuffer bytes) {
        return bytes.hasRemaining() ? UTF_8.decode(bytes).toString() : "";
    }

    private static ByteBuffer take(ByteBuffer in, int length) {
        in.position(in.position() + length);
        return in.slice(in.position() - length, length);
    }
}
