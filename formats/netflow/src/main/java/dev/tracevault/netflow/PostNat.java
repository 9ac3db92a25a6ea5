package dev.tracevault.netflow;

import static dev.tracevault.netflow.Element.NAT_DST_IPV4;
import static dev.tracevault.netflow.Element.NAT_DST_IPV6;
import static dev.tracevault.netflow.Element.NAT_DST_PORT;
import static dev.tracevault.netflow.Element.NAT_SRC_IPV4;
import static dev.tracevault.netflow.Element.NAT_SRC_IPV6;
import static dev.tracevault.netflow.Element.NAT_SRC_PORT;
import static dev.tracevault.netflow.Element.XLATE_DST_IPV4;
import static dev.tracevault.netflow.Element.XLATE_DST_IPV6;
import static dev.tracevault.netflow.Element.XLATE_DST_PORT;
import static dev.tracevault.netflow.Element.XLATE_SRC_IPV4;
import static dev.tracevault.netflow.Element.XLATE_SRC_IPV6;
import static dev.tracevault.netflow.Element.XLATE_SRC_PORT;

import dev.tracevault.model.Column;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Flows;
import java.util.stream.Stream;

/** The addresses and ports that a reused {@link Flow} had after NAT. */
final class PostNat {
    private static final Element[] SOURCES = {NAT_SRC_IPV4, NAT_SRC_IPV6, XLATE_SRC_IPV4, XLATE_SRC_IPV6};
    private static final Element[] DESTINATIONS = {NAT_DST_IPV4, NAT_DST_IPV6, XLATE_DST_IPV4, XLATE_DST_IPV6};
    private static final Element[] PORTS = {NAT_SRC_PORT, NAT_DST_PORT, XLATE_SRC_PORT, XLATE_DST_PORT};

    final FlowAddress src = new FlowAddress();
    final FlowAddress dst = new FlowAddress();
    long srcPort;
    long dstPort;

    static boolean isStatedIn(Template template) {
        return Stream.of(SOURCES, DESTINATIONS, PORTS).flatMap(Stream::of).anyMatch(template::has);
    }

    void clear() {
        src.clear();
        dst.clear();
        srcPort = Flow.UNKNOWN;
        dstPort = Flow.UNKNOWN;
    }

    void read(DataRecords record) {
        readFirstSpecified(record, SOURCES, src);
        readFirstSpecified(record, DESTINATIONS, dst);
        srcPort = record.number(NAT_SRC_PORT, XLATE_SRC_PORT);
        dstPort = record.number(NAT_DST_PORT, XLATE_DST_PORT);
    }

    /** For what NAT left alone, exporters send zero or the same value again. Both are stored as NULL. */
    void write(RowWriter row, Flow flow) {
        if (src.isSpecified() && !src.isSameAs(flow.src)) {
            src.write(row, Flows.NAT_SRC_IP);
        }
        if (dst.isSpecified() && !dst.isSameAs(flow.dst)) {
            dst.write(row, Flows.NAT_DST_IP);
        }
        if (!IpProtocol.isIcmp(flow.protocol)) {
            writePort(row, Flows.NAT_SRC_PORT, srcPort, flow.srcPort);
            writePort(row, Flows.NAT_DST_PORT, dstPort, flow.dstPort);
        }
    }

    private static void writePort(RowWriter row, Column column, long port, int before) {
        if (port > 0 && port <= 0xFFFF && port != before) {
            row.setLong(column, port);
        }
    }

    private static void readFirstSpecified(DataRecords record, Element[] elements, FlowAddress into) {
        for (Element element : elements) {
            if (record.hasSpecified(element)) {
                record.readAddress(element, into);
                return;
            }
        }
    }
}
