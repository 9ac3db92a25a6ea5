package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Every field of a template, for {@link ExportFilter}. A {@link Template} knows only the elements that are decoded. */
final class FieldLayout {
    /** The elements that hold an address, in IANA's registry, and Cisco's four for NAT. */
    private static final Set<Integer> ADDRESSES = Set.of(
            8, 12, 15, 18, 27, 28, 44, 45, 47, 62, 63, 130, 131, 140, 169, 170, 211, 212, 225, 226, 281, 282, 366, 403,
            404, 432, 438, 40_001, 40_002, 40_057, 40_058);

    private static final int ENTERPRISE_BIT = 0x8000;
    private static final int LONG_FORM = 255;

    private enum Meaning {
        ADDRESS,
        NUMBER,
        UNKNOWN
    }

    private record Slot(int length, Meaning meaning) {}

    private final List<Slot> slots = new ArrayList<>();

    FieldLayout(Template template, boolean ipfix) {
        byte[] definition = template.definition();
        for (int at = template.isOptions() ? 6 : 4; at < definition.length; ) {
            int id = Bytes.u16(definition, at);
            int length = Bytes.u16(definition, at + 2);
            boolean isVendors = ipfix && id >= ENTERPRISE_BIT;
            // NetFlow v9's scopes have numbers of their own, and the first of them is often the exporter's address.
            boolean mayBeScope = !ipfix && template.isOptions() && id == 1;
            slots.add(new Slot(length, isVendors || mayBeScope ? Meaning.UNKNOWN : meaningOf(id, length)));
            at += isVendors ? 8 : 4;
        }
    }

    /** Where the record that starts at {@code from} ends; or {@code from}, if no whole record is there. */
    int endOfRecord(byte[] bytes, int from, int to) {
        int at = from;
        for (Slot slot : slots) {
            if (slot.length() == Template.VARIABLE && (at >= to || at + prefixBytes(slot, bytes, at) > to)) {
                return from;
            }
            at += prefixBytes(slot, bytes, at) + valueBytes(slot, bytes, at);
            if (at > to) {
                return from;
            }
        }
        return at;
    }

    /** Whether the whole record that starts at {@code from} holds the value. */
    boolean holds(ExportFilter.Sought sought, byte[] bytes, int from) {
        int at = from;
        for (Slot slot : slots) {
            int start = at + prefixBytes(slot, bytes, at);
            at = start + valueBytes(slot, bytes, at);
            if (slot.meaning() == Meaning.ADDRESS
                    ? sought.isAddressAt(bytes, start, slot.length() == 16)
                    : slot.meaning() == Meaning.UNKNOWN && sought.isInField(bytes, start, at)) {
                return true;
            }
        }
        return false;
    }

    private static Meaning meaningOf(int id, int length) {
        if (ADDRESSES.contains(id) && (length == 4 || length == 16)) {
            return Meaning.ADDRESS;
        }
        return Element.of(id) != null && length <= Long.BYTES ? Meaning.NUMBER : Meaning.UNKNOWN;
    }

    /** A variable-length field starts with its length, in one byte or three (RFC 7011, section 7). */
    private static int prefixBytes(Slot slot, byte[] bytes, int at) {
        if (slot.length() != Template.VARIABLE) {
            return 0;
        }
        return Bytes.u8(bytes, at) == LONG_FORM ? 3 : 1;
    }

    private static int valueBytes(Slot slot, byte[] bytes, int at) {
        if (slot.length() != Template.VARIABLE) {
            return slot.length();
        }
        return Bytes.u8(bytes, at) == LONG_FORM ? Bytes.u16(bytes, at + 1) : Bytes.u8(bytes, at);
    }
}
