package dev.tracevault.capture.dns;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.stream.FieldReader;
import dev.tracevault.capture.stream.WireText;
import dev.tracevault.model.AddressText;
import dev.tracevault.model.Bytes;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The stored fields of a DNS message (RFC 1035, section 4). A cut or malformed message keeps the fields before the
 * fault.
 */
final class DnsMessage {
    /** The id and the flags, which tell a query from a response. */
    static final int MIN_BYTES = 4;

    private static final int MAX_NAME_BYTES = 255;
    private static final int MAX_POINTERS = 64;
    private static final int MAX_ANSWERS = 256;
    private static final int OVERHEAD_BYTES = 192;

    final boolean fromFirst;
    final long micros;
    final int id;
    final boolean isResponse;
    final int responseCode;

    @Nullable
    String name;

    int type = Packet.NONE;

    @Nullable
    String addresses;

    @Nullable
    String names;
    /** Why the message could not be read to the end of its answers, or null if it could. */
    @Nullable
    String fault;

    DnsMessage(byte[] bytes, int start, int captured, int length, boolean fromFirst, long micros) {
        this.fromFirst = fromFirst;
        this.micros = micros;
        FieldReader fields = new FieldReader(bytes, start, captured);
        id = fields.u16();
        int flags = fields.u16();
        isResponse = (flags & 0x8000) != 0;
        responseCode = flags & 0xF;
        boolean serverTruncated = (flags & 0x0200) != 0;
        if (!readSections(fields, start) && fault == null) {
            fault = captured < length || serverTruncated ? "DNS messages cut short" : "malformed DNS messages";
        }
    }

    int heldBytes() {
        return OVERHEAD_BYTES + length(name) + length(addresses) + length(names);
    }

    private static int length(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    private boolean readSections(FieldReader fields, int start) {
        int end = fields.position() + fields.remaining();
        int questions = fields.u16();
        int answers = fields.u16();
        fields.skip(4);
        for (int index = 0; index < questions; index++) {
            StringBuilder asked = index == 0 ? new StringBuilder() : null;
            if (!readName(fields, start, end, asked)) {
                return false;
            }
            int askedType = fields.u16();
            if (asked != null) {
                name = asked.toString();
                type = fields.overran() ? Packet.NONE : askedType;
            }
            fields.skip(2);
        }
        return !fields.overran() && (!isResponse || answers == 0 || readAnswers(fields, start, end, answers));
    }

    private boolean readAnswers(FieldReader fields, int start, int end, int count) {
        StringJoiner addressList = new StringJoiner(",");
        StringJoiner nameList = new StringJoiner(",");
        boolean whole = true;
        for (int index = 0; whole && index < Math.min(count, MAX_ANSWERS); index++) {
            whole = readName(fields, start, end, null);
            int recordType = fields.u16();
            fields.skip(6);
            FieldReader data = fields.slice(fields.u16());
            whole = whole && !fields.overran() && readAnswer(recordType, data, start, end, addressList, nameList);
        }
        addresses = addressList.length() == 0 ? null : addressList.toString();
        names = nameList.length() == 0 ? null : nameList.toString();
        if (whole && count > MAX_ANSWERS) {
            fault = "DNS responses with more than " + MAX_ANSWERS + " answers";
        }
        return whole;
    }

    private boolean readAnswer(
            int recordType, FieldReader data, int start, int end, StringJoiner addressList, StringJoiner nameList) {
        byte[] bytes = data.bytes();
        int at = data.position();
        if (recordType == DnsCodes.A && data.remaining() == 4) {
            addressList.add(AddressText.format(false, 0, Bytes.u32(bytes, at)));
        } else if (recordType == DnsCodes.AAAA && data.remaining() == 16) {
            addressList.add(AddressText.format(true, Bytes.i64(bytes, at), Bytes.i64(bytes, at + 8)));
        } else if (DnsCodes.targetOffset(recordType) >= 0) {
            StringBuilder target = new StringBuilder();
            if (!data.skip(DnsCodes.targetOffset(recordType)) || !readName(data, start, end, target)) {
                return false;
            }
            nameList.add(target);
        }
        return true;
    }

    /**
     * Moves past a name, and appends it to {@code text} unless that is null. Only then are compression pointers
     * followed.
     */
    private boolean readName(FieldReader fields, int start, int end, @Nullable StringBuilder text) {
        FieldReader labels = fields;
        int pointers = 0;
        int nameBytes = 1;
        for (int length = labels.u8(); length != 0; length = labels.u8()) {
            if (length >= 0xC0) {
                int target = start + ((length & 0x3F) << 8) + labels.u8();
                if (text == null || labels.overran() || target >= end) {
                    return text == null && !labels.overran();
                }
                if (++pointers > MAX_POINTERS) {
                    break;
                }
                labels = new FieldReader(fields.bytes(), target, end - target);
                continue;
            }
            nameBytes += 1 + length;
            if (length > 63 || !labels.skip(length)) {
                return false;
            }
            if (nameBytes > MAX_NAME_BYTES) {
                break;
            }
            if (text != null) {
                WireText.appendName(
                        text.isEmpty() ? text : text.append('.'),
                        labels.bytes(),
                        labels.position() - length,
                        length,
                        ".,");
            }
        }
        if (pointers > MAX_POINTERS || nameBytes > MAX_NAME_BYTES) {
            fault = "DNS names that loop or are too long";
            return false;
        }
        if (text != null && text.isEmpty()) {
            text.append('.');
        }
        return !labels.overran();
    }
}
