package dev.tracevault.capture.tls;

import dev.tracevault.capture.stream.Dialogue;
import dev.tracevault.capture.stream.Fields;
import dev.tracevault.capture.stream.Gatherer;
import dev.tracevault.capture.stream.MessageReader;
import dev.tracevault.capture.stream.Segment;
import dev.tracevault.model.Bytes;

/**
 * Follows the TLS records in one direction of a stream until its hellos are over. A hello may span segments and records.
 *
 * <pre>
 * record:    type | version (2) | length (2) | part of a handshake message
 * handshake: type | length (3) | version (2) | ...
 * </pre>
 */
public final class TlsReader implements MessageReader {
    private static final int CHANGE_CIPHER_SPEC = 20;
    private static final int HANDSHAKE = 22;
    private static final int APPLICATION_DATA = 23;
    private static final int MAJOR_VERSION = 3;
    private static final int RECORD_HEADER_BYTES = 5;
    private static final int MESSAGE_HEADER_BYTES = 4;
    private static final int OLD_STYLE_HEADER_BYTES = 11;
    private static final int MAX_HELLO_BYTES = 64 << 10;

    private final TlsExchanges exchanges;
    private final Dialogue dialogue;
    private final boolean fromFirst;
    private final Gatherer recordHeader = new Gatherer();
    private final Gatherer message = new Gatherer();
    private int leftInRecord;
    private long startMicros;

    public TlsReader(TlsExchanges exchanges, Dialogue dialogue, boolean fromFirst) {
        this.exchanges = exchanges;
        this.dialogue = dialogue;
        this.fromFirst = fromFirst;
    }

    /** Whether the segment, however short, could be the start of a record that holds or comes just before a hello. */
    public static boolean mayStart(Segment segment) {
        boolean record = (segment.peek(0) == HANDSHAKE || segment.peek(0) == CHANGE_CIPHER_SPEC)
                && (segment.remaining() < 2 || segment.peek(1) == MAJOR_VERSION);
        return record || isOldStyleHello(segment);
    }

    public static boolean startsEncryptedData(Segment segment) {
        return segment.remaining() >= RECORD_HEADER_BYTES
                && segment.peek(0) == APPLICATION_DATA
                && segment.peek(1) == MAJOR_VERSION
                && segment.peek(2) <= 3;
    }

    @Override
    public boolean read(Segment segment) {
        boolean following = true;
        while (following && segment.remaining() > 0) {
            following = leftInRecord == 0 ? readRecordHeader(segment) : readHandshake(segment);
        }
        return following;
    }

    @Override
    public void abandon() {
        if (isHello()) {
            dialogue.note("TLS hellos cut short");
            dialogue.identify("tls", null, fromFirst == (message.bytes()[0] == Hello.CLIENT));
        }
    }

    @Override
    public int heldBytes() {
        return message.bytes().length;
    }

    private boolean readRecordHeader(Segment segment) {
        if (recordHeader.length() == 0 && message.length() == 0) {
            if (!mayStart(segment)) {
                return false;
            }
            startMicros = segment.micros();
            if (isOldStyleHello(segment)) {
                exchanges.add(
                        Hello.CLIENT,
                        Hello.readOldStyle(
                                new Fields(segment.bytes(), segment.position() + 3, segment.remaining() - 3)),
                        fromFirst,
                        startMicros);
                segment.skip(segment.remaining());
                return true;
            }
        }
        if (!recordHeader.fill(segment, RECORD_HEADER_BYTES)) {
            return true;
        }
        byte[] header = recordHeader.bytes();
        recordHeader.clear();
        int length = Bytes.u16(header, 3);
        if (header[0] == HANDSHAKE && header[1] == MAJOR_VERSION) {
            leftInRecord = length;
        } else if (header[0] == CHANGE_CIPHER_SPEC && length == 1) {
            segment.skip(length); // TLS 1.3 clients send one before the second hello of a retry.
        } else {
            abandon();
            return false;
        }
        return true;
    }

    private boolean readHandshake(Segment segment) {
        int before = message.length();
        int wanted = before <= MESSAGE_HEADER_BYTES ? MESSAGE_HEADER_BYTES + 1 : messageBytes();
        boolean filled = message.fill(segment, Math.min(wanted, before + leftInRecord)) && message.length() == wanted;
        leftInRecord -= message.length() - before;
        if (!filled) {
            return true;
        }
        if (!isHello()) {
            return false;
        }
        if (messageBytes() > MAX_HELLO_BYTES) {
            dialogue.note("TLS hellos longer than " + (MAX_HELLO_BYTES >> 10) + " KiB");
            return false;
        }
        if (message.length() >= messageBytes()) {
            int type = message.bytes()[0];
            Hello.read(type, new Fields(message.bytes(), MESSAGE_HEADER_BYTES, messageBytes() - MESSAGE_HEADER_BYTES))
                    .ifPresentOrElse(
                            hello -> exchanges.add(type, hello, fromFirst, startMicros),
                            () -> dialogue.note("malformed TLS hellos"));
            message.clear();
        }
        return true;
    }

    /** Old clients send a hello in SSL 2's layout. It has no magic number, so its lengths must add up to the segment. */
    private static boolean isOldStyleHello(Segment segment) {
        return segment.remaining() > OLD_STYLE_HEADER_BYTES
                && peekU16(segment, 0) == (0x8000 | (segment.remaining() - 2))
                && segment.peek(2) == Hello.CLIENT
                && OLD_STYLE_HEADER_BYTES + peekU16(segment, 5) + peekU16(segment, 7) + peekU16(segment, 9)
                        == segment.remaining();
    }

    /** Unlike {@link Segment#bytes}, peeking at the head does not fetch a payload that stayed on another machine. */
    private static int peekU16(Segment segment, int offset) {
        return segment.peek(offset) << 8 | segment.peek(offset + 1);
    }

    /** The version's first byte tells a hello from an encrypted message that starts like one. */
    private boolean isHello() {
        byte[] bytes = message.bytes();
        return message.length() > MESSAGE_HEADER_BYTES
                && (bytes[0] == Hello.CLIENT || bytes[0] == Hello.SERVER)
                && bytes[MESSAGE_HEADER_BYTES] == MAJOR_VERSION;
    }

    private int messageBytes() {
        return MESSAGE_HEADER_BYTES + (Bytes.i32(message.bytes(), 0) & 0xFFFFFF);
    }
}
