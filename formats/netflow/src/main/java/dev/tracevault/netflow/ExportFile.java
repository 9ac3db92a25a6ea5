package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that hold exports one after another, with nothing between them. */
public enum ExportFile {
    /** RFC 5655. */
    IPFIX("ipfix", ExportProtocol.IPFIX, "an IPFIX message"),
    NETFLOW_V5("netflow-v5", ExportProtocol.NETFLOW_V5, "a NetFlow v5 datagram");

    /** As many as fit in a UDP datagram. Cisco sends at most 30. */
    private static final int MAX_V5_RECORDS = 1364;

    private static final int BUFFER_BYTES = 1 << 20;
    private static final int MAX_MESSAGE_BYTES = 65_535;

    private final String kind;
    private final ExportProtocol protocol;
    private final String unit;

    ExportFile(String kind, ExportProtocol protocol, String unit) {
        this.kind = kind;
        this.protocol = protocol;
        this.unit = unit;
    }

    /** Tells the format from a file's first bytes. */
    public static Optional<ExportFile> of(byte[] head) {
        return Stream.of(values()).filter(format -> format.starts(head)).findFirst();
    }

    public String kind() {
        return kind;
    }

    /** The time of the first export. */
    public long startMicros(byte[] head) {
        return Bytes.u32(head, this == IPFIX ? 4 : 8) * 1_000_000;
    }

    /** Decodes the messages from the source's start offset on, and recalls those before. A file is a session of its own. */
    public void read(Content content, Source source, ExportDecoder decoder) {
        read(content, 0, Long.MAX_VALUE, source, decoder);
    }

    /** The first place in a range where three NetFlow v5 datagrams seem to follow one another. It is only a guess. */
    public static OptionalLong guessV5(Content content, long from, long to) {
        Buffer buffer = new Buffer(content, from);
        buffer.fill();
        // Every datagram's length is a multiple of its header's.
        for (int start = Math.floorMod(-from, NetflowV5.HEADER_BYTES);
                start < Math.min(buffer.end, to - from);
                start += NetflowV5.HEADER_BYTES) {
            int run = 0;
            for (int at = start;
                    run < 3 && (at + NetflowV5.HEADER_BYTES > buffer.end || NETFLOW_V5.lengthAt(buffer.bytes, at) > 0);
                    run++) {
                at += at + NetflowV5.HEADER_BYTES > buffer.end ? 0 : NETFLOW_V5.lengthAt(buffer.bytes, at);
            }
            if (run == 3) {
                return OptionalLong.of(from + start);
            }
        }
        return OptionalLong.empty();
    }

    /** Reads only the messages that start within a range. A message must start at {@code from}. */
    public void read(Content content, long from, long to, Source source, ExportDecoder decoder) {
        Sender sender = new Sender(null, source.id());
        Buffer buffer = new Buffer(content, from);
        String damage = null;
        while (damage == null && buffer.offset() < to && buffer.fill()) {
            int available = buffer.end - buffer.start;
            int length = available < protocol.headerBytes ? protocol.headerBytes : lengthAt(buffer.bytes, buffer.start);
            if (length == 0) {
                damage = "there is no header of " + unit + ", so the rest cannot be read";
            } else if (length > available) {
                damage = buffer.failure != null
                        ? "nothing more can be read (" + buffer.failure.getMessage() + ")"
                        : "the file is cut short: " + unit + " there needs " + length + " bytes but only " + available
                                + " remain; if it is still being written, ingest it again later to add the rest";
            } else {
                Export export = new Export(buffer.bytes, buffer.start, buffer.start + length, length, sender, 0);
                if (buffer.offset() < source.startOffset()) {
                    decoder.recall(export);
                } else {
                    decoder.decode(export, source);
                }
                buffer.start += length;
            }
        }
        decoder.finishFile();
        source.end(buffer.offset(), damage == null ? null : "at offset " + buffer.offset() + ", " + damage);
    }

    /** The length of the message whose header is at that index, or 0 if no header is there. */
    public int lengthAt(byte[] bytes, int at) {
        int second = Bytes.u16(bytes, at + 2);
        if (this == IPFIX) {
            return Bytes.u16(bytes, at) == 10 && second >= protocol.headerBytes ? second : 0;
        }
        return Bytes.u16(bytes, at) == 5 && second <= MAX_V5_RECORDS ? NetflowV5.lengthOf(second) : 0;
    }

    /**
     * Whether a file starts in this format. Two bytes of version prove little, so an IPFIX message must begin with a
     * set, and a v5 datagram must be followed by another or by the file's end.
     */
    private boolean starts(byte[] head) {
        int length = head.length < protocol.headerBytes ? 0 : lengthAt(head, 0);
        if (length == 0) {
            return false;
        }
        if (this == IPFIX) {
            return protocol.fits(new Export(head, 0, Math.min(length, head.length), length, new Sender(null, 0), 0));
        }
        return head.length < length + 2 ? length > protocol.headerBytes : Bytes.u16(head, length) == 5;
    }

    /** The unread bytes of a file, from {@code start} up to {@code end}. */
    private static final class Buffer {
        private final Content content;
        private final byte[] bytes = new byte[BUFFER_BYTES];
        private long endOffset;
        private int start;
        private int end;
        private boolean ended;
        private @Nullable IOException failure;

        Buffer(Content content, long from) {
            this.endOffset = from;
            this.content = content;
        }

        long offset() {
            return endOffset - (end - start);
        }

        /** Reads until the buffer could hold the longest possible message. Returns false at a clean end of the file. */
        boolean fill() {
            if (!ended && end - start < MAX_MESSAGE_BYTES) {
                System.arraycopy(bytes, start, bytes, 0, end - start);
                end -= start;
                start = 0;
                while (!ended && end < MAX_MESSAGE_BYTES) {
                    readMore();
                }
            }
            return start < end || failure != null;
        }

        private void readMore() {
            try {
                int count = content.read(endOffset, bytes, end, bytes.length - end);
                ended = count < 0;
                end += Math.max(count, 0);
                endOffset += Math.max(count, 0);
            } catch (IOException e) {
                // The messages before the failure are still good; it is reported when one needs more.
                ended = true;
                failure = e;
            }
        }
    }
}
