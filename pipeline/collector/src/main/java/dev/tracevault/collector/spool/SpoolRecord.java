package dev.tracevault.collector.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.IpAddress;
import dev.tracevault.netflow.SavedState;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One record of the spool. A segment holds what was {@link Received}, and {@link FollowRecord}s. The state that is saved
 * after a roll may hold any kind. {@link RecordCodec} has the stored layout.
 */
public sealed interface SpoolRecord {
    /** The most that a record's content may hold. */
    int MAX_BYTES = 1 << 20;

    /** What the table {@code senders} calls the input that this record came from. */
    default String input() {
        return "restart";
    }

    /** The sender, if the record came over the network. */
    default @Nullable IpAddress from() {
        return null;
    }

    /** Bytes that arrived at some time. When they are read from the spool, they are a view of a whole block. */
    sealed interface Received extends SpoolRecord {
        long nanos();

        ByteBuffer bytes();

        default long micros() {
            return nanos() / 1000;
        }

        @SuppressWarnings("ByteBufferBackingArray") // Callers add start().
        default byte[] array() {
            return bytes().array();
        }

        /** Where the bytes start in {@link #array}. */
        default int start() {
            return bytes().arrayOffset() + bytes().position();
        }

        default String text() {
            return new String(array(), start(), bytes().remaining(), UTF_8);
        }
    }

    /** A NetFlow, IPFIX or sFlow datagram. Only one that waits in the saved state has a clock offset. */
    record FlowDatagram(long nanos, @Nullable IpAddress from, long port, long clockOffsetMicros, ByteBuffer bytes)
            implements Received {
        public static final String INPUT = "flows";

        public static FlowDatagram now(IpAddress from, int port, ByteBuffer bytes) {
            return new FlowDatagram(System.currentTimeMillis() * 1_000_000, from, port, 0, bytes);
        }

        @Override
        public String input() {
            return INPUT;
        }
    }

    record SyslogMessage(long nanos, @Nullable IpAddress from, long port, ByteBuffer bytes) implements Received {
        public static final String INPUT = "syslog";

        public static SyslogMessage now(IpAddress from, int port, ByteBuffer bytes) {
            return new SyslogMessage(System.currentTimeMillis() * 1_000_000, from, port, bytes);
        }

        @Override
        public String input() {
            return INPUT;
        }
    }

    /** A packet from a network interface. */
    record CapturedFrame(long nanos, String interfaceName, int linkType, long wireBytes, ByteBuffer bytes)
            implements Received {
        @Override
        public String input() {
            return interfaceName;
        }
    }

    /** Says how far a followed log has been read. The saved state keeps the latest record of each key. */
    sealed interface FollowRecord extends SpoolRecord {
        String INPUT = "follow";

        /** The name that the user gave to follow. */
        String file();

        /** The name under which the record is stored. No path holds a NUL, so that separates its parts. */
        String key();

        @Override
        default String input() {
            return INPUT;
        }
    }

    /** Lines of a followed log, which end at {@code endOffset} in a file whose start has the checksum {@code headSum}. */
    record FollowedLines(long nanos, String file, long endOffset, long headSum, ByteBuffer bytes)
            implements Received, FollowRecord {
        @Override
        public String key() {
            return file;
        }

        public FollowedLines with(ByteBuffer otherLines) {
            return new FollowedLines(nanos, file, endOffset, headSum, otherLines);
        }
    }

    /** Checksums that recognise one of a followed log's files after a rotation. Each file has a numbered slot. */
    record FileStart(long nanos, String file, int slot, long firstLineSum, long headSum) implements FollowRecord {
        @Override
        public String key() {
            return file + "\0start" + slot;
        }
    }

    /** How far the file in a slot has been read, and a checksum of the bytes before that offset. */
    record FileEnd(long nanos, String file, int slot, long offset, long tailSum) implements FollowRecord {
        @Override
        public String key() {
            return file + "\0end" + slot;
        }
    }

    /** The header lines that name the columns of the file in a slot. Only the saved state has this record. */
    record FileHeading(String file, int slot, String lines) implements FollowRecord {
        @Override
        public String key() {
            return file + "\0heading" + slot;
        }
    }

    /** The slot of the file that last had the followed name. */
    record CurrentFile(long nanos, String file, int slot) implements FollowRecord {
        @Override
        public String key() {
            return file + "\0current";
        }
    }

    /** A part of what the flow decoder knows of one exporter. */
    record ExporterState(SavedState state) implements SpoolRecord {}

    /** A datagram that only restores templates and sampling rates. Release 0.1.0 saved these instead of the state. */
    record TemplateDatagram(FlowDatagram datagram) implements SpoolRecord {}

    /** An open connection's row as a JSON object, to be written if the collector dies. */
    record PendingRow(String table, long micros, long sourceId, String json) implements SpoolRecord {}

    /** What is known of one sender's clock. {@code file} is empty unless the sender is a followed log. */
    record ClockState(@Nullable IpAddress from, String file, long device, int timestampKind, ByteBuffer clock)
            implements SpoolRecord {}

    /** A message that waits until the clock of the {@link ClockState} before it is known. */
    record HeldMessage(
            long nanos, @Nullable IpAddress from, String file, long port, long claimedMicros, ByteBuffer bytes)
            implements SpoolRecord {}

    /** The last yearless line of a followed log, from which its years are counted on. */
    record FollowedYear(String file, int statedYear, long lastMicros, String lastHost) implements SpoolRecord {}

    /**
     * A line that is committed already. It is read again after a restart, because later lines may depend on it.
     *
     * @param correctedMicros the line's time; release 0.1.0 saved none
     */
    record CommittedLine(long nanos, @Nullable IpAddress from, OptionalLong correctedMicros, ByteBuffer bytes)
            implements Received {}
}
