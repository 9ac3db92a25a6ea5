package dev.tracevault.netflow;

import static dev.tracevault.netflow.Element.INITIATOR_OCTETS;
import static dev.tracevault.netflow.Element.INITIATOR_PACKETS;
import static dev.tracevault.netflow.Element.LAYER2_OCTET_DELTA;
import static dev.tracevault.netflow.Element.LAYER2_OCTET_TOTAL;
import static dev.tracevault.netflow.Element.OCTET_DELTA;
import static dev.tracevault.netflow.Element.OCTET_TOTAL;
import static dev.tracevault.netflow.Element.PACKET_DELTA;
import static dev.tracevault.netflow.Element.PACKET_TOTAL;
import static dev.tracevault.netflow.Element.POST_OCTET_DELTA;
import static dev.tracevault.netflow.Element.POST_OCTET_TOTAL;
import static dev.tracevault.netflow.Element.POST_PACKET_DELTA;
import static dev.tracevault.netflow.Element.POST_PACKET_TOTAL;
import static dev.tracevault.netflow.Element.RESPONDER_OCTETS;
import static dev.tracevault.netflow.Element.RESPONDER_PACKETS;
import static dev.tracevault.netflow.Element.REVERSE_OCTET_DELTA;
import static dev.tracevault.netflow.Element.REVERSE_OCTET_TOTAL;
import static dev.tracevault.netflow.Element.REVERSE_PACKET_DELTA;
import static dev.tracevault.netflow.Element.REVERSE_PACKET_TOTAL;

import java.util.EnumSet;
import java.util.Set;

/** Which elements of a template give a flow's counters, and which of those are running totals. */
final class CounterElements {
    private static final Set<Element> TOTALS = EnumSet.of(
            PACKET_TOTAL,
            OCTET_TOTAL,
            REVERSE_PACKET_TOTAL,
            REVERSE_OCTET_TOTAL,
            POST_PACKET_TOTAL,
            POST_OCTET_TOTAL,
            LAYER2_OCTET_TOTAL);

    private final Template template;
    private final Element exportedPackets;
    private final Element exportedBytes;
    private final Element packets;
    private final Element bytes;
    private final Element reversePackets;
    private final Element reverseBytes;

    CounterElements(Template template) {
        this.template = template;
        exportedPackets = firstOf(PACKET_DELTA, PACKET_TOTAL, INITIATOR_PACKETS);
        exportedBytes = firstOf(OCTET_DELTA, OCTET_TOTAL, INITIATOR_OCTETS);
        // The post and layer 2 counters measure the same traffic at another point, so they are only fallbacks.
        packets = firstOf(exportedPackets, POST_PACKET_DELTA, POST_PACKET_TOTAL);
        bytes = firstOf(exportedBytes, POST_OCTET_DELTA, LAYER2_OCTET_DELTA, POST_OCTET_TOTAL, LAYER2_OCTET_TOTAL);
        reversePackets = firstOf(REVERSE_PACKET_DELTA, REVERSE_PACKET_TOTAL, RESPONDER_PACKETS);
        reverseBytes = firstOf(REVERSE_OCTET_DELTA, REVERSE_OCTET_TOTAL, RESPONDER_OCTETS);
    }

    void read(DataRecords record, Flow flow) {
        flow.setCounters(record.number(exportedPackets), record.number(exportedBytes));
        if (flow.packets < 0) {
            flow.packets = record.number(packets);
        }
        if (flow.bytes < 0) {
            flow.bytes = record.number(bytes);
        }
        flow.reversePackets = record.number(reversePackets);
        flow.reverseBytes = record.number(reverseBytes);
    }

    boolean hasTotals() {
        return TOTALS.contains(packets)
                || TOTALS.contains(bytes)
                || TOTALS.contains(reversePackets)
                || TOTALS.contains(reverseBytes);
    }

    /** Whether bytes are sent in 32 bits, which wrap after 4 GiB. */
    boolean bytesMayWrap() {
        return template.lengthOf(bytes) == Integer.BYTES || template.lengthOf(reverseBytes) == Integer.BYTES;
    }

    /** The record's running totals, with 0 for each counter that is a delta. */
    FlowCounters totalsOf(DataRecords record) {
        return new FlowCounters(
                total(record, packets),
                total(record, bytes),
                total(record, reversePackets),
                total(record, reverseBytes));
    }

    private static long total(DataRecords record, Element element) {
        return TOTALS.contains(element) ? Math.max(0, record.number(element)) : 0;
    }

    /** The first of the elements that the template has. If it has none, the result is one that reads as unknown. */
    private Element firstOf(Element... elements) {
        for (Element element : elements) {
            if (template.has(element)) {
                return element;
            }
        }
        return elements[0];
    }
}
