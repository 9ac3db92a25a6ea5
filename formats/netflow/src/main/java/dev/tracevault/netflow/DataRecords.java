package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;

/** Steps through the records of a data set, and reads the current one's elements. */
final class DataRecords {
    private static final int LONG_FORM = 255;

    private final Template template;
    private final byte[] bytes;
    private final int end;
    private final int[] runStarts;
    private int next;

    DataRecords(Template template, byte[] bytes, int start, int end) {
        this.template = template;
        this.bytes = bytes;
        this.next = start;
        this.end = end;
        this.runStarts = new int[template.minRecordBytes() <= end - start ? template.runs() : 0];
    }

    /** Moves to the next record, if there is a whole one. */
    boolean advance() {
        if (end - next < template.minRecordBytes()) {
            return false;
        }
        int at = next + template.runBytes(0);
        runStarts[0] = next;
        for (int run = 1; run < runStarts.length; run++) {
            if (at >= end || (Bytes.u8(bytes, at) == LONG_FORM && at + 3 > end)) {
                return false;
            }
            int length = Bytes.u8(bytes, at);
            runStarts[run] = length == LONG_FORM ? at + 3 + Bytes.u16(bytes, at + 1) : at + 1 + length;
            at = runStarts[run] + template.runBytes(run);
        }
        if (at > end) {
            return false;
        }
        next = at;
        return true;
    }

    /** Whether more than padding follows the last whole record. Padding to a word is not always zeros. */
    boolean endsInsideRecord() {
        if (end - next < Math.min(4, template.minRecordBytes())) {
            return false;
        }
        for (int at = next; at < end; at++) {
            if (bytes[at] != 0) {
                return true;
            }
        }
        return false;
    }

    boolean isOptions() {
        return template.isOptions();
    }

    boolean has(Element element) {
        return template.has(element);
    }

    /**
     * An unsigned number, or {@link Flow#UNKNOWN} if the record has none. A value of 2^63 or more is negative, and so
     * also reads as unknown.
     */
    long number(Element element) {
        int length = template.lengthOf(element);
        if (length == 0) {
            return Flow.UNKNOWN;
        }
        int at = fieldStart(element);
        if (length == 4) {
            return Bytes.u32(bytes, at);
        }
        long value = 0;
        for (int index = 0; index < length; index++) {
            value = value << 8 | Bytes.u8(bytes, at + index);
        }
        return value;
    }

    /** The value of {@code preferred} if the record has that element, and else that of {@code otherwise}. */
    long number(Element preferred, Element otherwise) {
        return number(has(preferred) ? preferred : otherwise);
    }

    double real(Element element) {
        return switch (template.lengthOf(element)) {
            case Float.BYTES -> Float.intBitsToFloat((int) number(element));
            case Double.BYTES -> Double.longBitsToDouble(number(element));
            default -> Flow.UNKNOWN;
        };
    }

    /** Whether the record has an address there, other than all zeros. */
    boolean hasSpecified(Element address) {
        if (!has(address)) {
            return false;
        }
        int at = fieldStart(address);
        return template.lengthOf(address) == 4
                ? Bytes.i32(bytes, at) != 0
                : (Bytes.i64(bytes, at) | Bytes.i64(bytes, at + 8)) != 0;
    }

    void readAddress(Element address, FlowAddress into) {
        if (has(address)) {
            into.read(template.lengthOf(address) == 16, bytes, fieldStart(address));
        }
    }

    /** Decodes the sampled packet header in an element into the flow, and returns the packet's IP length. */
    long describe(Element section, SampledHeaders headers, SampledHeaders.Link link, Flow flow) {
        int start = fieldStart(section);
        int length = template.lengthOf(section);
        if (length == Template.VARIABLE) {
            start += Bytes.u8(bytes, start) == LONG_FORM ? 3 : 1;
            length = runStarts[template.runOf(section) + 1] - start;
        }
        // Without the frame's size, the IP header is trusted for the packet's length.
        long frameBytes = has(Element.FRAME_SIZE) ? number(Element.FRAME_SIZE) : Template.VARIABLE;
        return headers.describe(link, bytes, start, length, frameBytes, flow);
    }

    private int fieldStart(Element element) {
        return runStarts[template.runOf(element)] + template.offsetOf(element);
    }
}
