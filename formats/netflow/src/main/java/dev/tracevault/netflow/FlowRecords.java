package dev.tracevault.netflow;

import static dev.tracevault.netflow.Element.ASA_FIREWALL_EVENT;
import static dev.tracevault.netflow.Element.BGP_NEXT_HOP_IPV4;
import static dev.tracevault.netflow.Element.BGP_NEXT_HOP_IPV6;
import static dev.tracevault.netflow.Element.DIRECTION;
import static dev.tracevault.netflow.Element.DST_AS;
import static dev.tracevault.netflow.Element.DST_IPV4;
import static dev.tracevault.netflow.Element.DST_IPV6;
import static dev.tracevault.netflow.Element.DST_PORT;
import static dev.tracevault.netflow.Element.END_REASON;
import static dev.tracevault.netflow.Element.EXPORTER_IPV4;
import static dev.tracevault.netflow.Element.EXPORTER_IPV6;
import static dev.tracevault.netflow.Element.FIREWALL_EVENT;
import static dev.tracevault.netflow.Element.FLOW_ID;
import static dev.tracevault.netflow.Element.FRAME_SECTION;
import static dev.tracevault.netflow.Element.FRAME_SIZE;
import static dev.tracevault.netflow.Element.ICMPV6_CODE;
import static dev.tracevault.netflow.Element.ICMPV6_TYPE;
import static dev.tracevault.netflow.Element.ICMPV6_TYPE_CODE;
import static dev.tracevault.netflow.Element.ICMP_CODE;
import static dev.tracevault.netflow.Element.ICMP_TYPE;
import static dev.tracevault.netflow.Element.ICMP_TYPE_CODE;
import static dev.tracevault.netflow.Element.IN_INTERFACE;
import static dev.tracevault.netflow.Element.IN_VRF;
import static dev.tracevault.netflow.Element.IP_SECTION;
import static dev.tracevault.netflow.Element.IP_VERSION;
import static dev.tracevault.netflow.Element.NEXT_HOP_IPV4;
import static dev.tracevault.netflow.Element.NEXT_HOP_IPV6;
import static dev.tracevault.netflow.Element.OUT_INTERFACE;
import static dev.tracevault.netflow.Element.PROTOCOL;
import static dev.tracevault.netflow.Element.SAMPLER_ID;
import static dev.tracevault.netflow.Element.SELECTOR_ID;
import static dev.tracevault.netflow.Element.SRC_AS;
import static dev.tracevault.netflow.Element.SRC_IPV4;
import static dev.tracevault.netflow.Element.SRC_IPV6;
import static dev.tracevault.netflow.Element.SRC_PORT;
import static dev.tracevault.netflow.Element.TCP_DST_PORT;
import static dev.tracevault.netflow.Element.TCP_FLAGS;
import static dev.tracevault.netflow.Element.TCP_SRC_PORT;
import static dev.tracevault.netflow.Element.UDP_DST_PORT;
import static dev.tracevault.netflow.Element.UDP_SRC_PORT;
import static dev.tracevault.netflow.Element.VLAN;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.Source;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes flows of NetFlow v9 and IPFIX records, choosing among the elements that can say the same thing. */
final class FlowRecords {
    // The values of flowEndReason for a flow that will not be reported again. The missing value, 2, is the active
    // timeout.
    private static final Set<Long> FINAL_REASONS = Set.of(1L, 3L, 4L, 5L);

    /** With the five-tuple, these tell one flow from another. */
    private static final List<Element> KEY_ELEMENTS =
            List.of(IN_INTERFACE, OUT_INTERFACE, DIRECTION, VLAN, IN_VRF, FLOW_ID);

    private final Exporters exporters;
    private final FlowOutput output;
    private final SampledHeaders headers;

    FlowRecords(Exporters exporters, FlowOutput output, SampledHeaders headers) {
        this.exporters = exporters;
        this.output = output;
        this.headers = headers;
    }

    /** Whether a template's records may count again what earlier ones have. */
    static boolean repeatsCounters(Template template) {
        return new CounterElements(template).hasTotals() || FirewallConnections.appliesTo(template);
    }

    /** Decodes a set's records. {@code isBorrowed} says that the template came from another port or file. */
    void decode(DataSet set, Template template, DataRecords record, Session session, boolean isBorrowed) {
        Source source = set.source();
        CounterElements counters = new CounterElements(template);
        boolean totals = counters.hasTotals();
        boolean firewall = !totals && FirewallConnections.appliesTo(template);
        Session shared = totals || firewall || session.key.sharesTemplates() ? exporters.shared(set.message()) : null;
        DataSetRates rates =
                new DataSetRates(set, template, session, session.key.sharesTemplates() ? shared : null, isBorrowed);
        FlowTimes times = new FlowTimes(set.message(), startMillis(set, session, isBorrowed ? shared : null), record);
        boolean ownRate = SamplingRates.isStatedIn(template);
        boolean translates = template.hasPostNat();
        long unscaled = 0;
        while (record.advance()) {
            Flow flow = output.begin(source);
            times.read(flow);
            readAddresses(record, flow);
            readTransport(record, flow);
            counters.read(record, flow);
            readRouting(record, flow);
            readSampledHeader(record, flow);
            if (translates) {
                flow.postNat().read(record);
            }
            flow.event = FirewallEvent.of(record.number(FIREWALL_EVENT, ASA_FIREWALL_EVENT));
            if (totals) {
                RunningTotals.TotalsReport report = new RunningTotals.TotalsReport(
                        times.statedStart(flow),
                        flow.endMicros - flow.startMicros,
                        flow.endMicros,
                        counters.totalsOf(record),
                        FINAL_REASONS.contains(record.number(END_REASON)) || flow.event == FirewallEvent.DELETED);
                requireNonNull(shared)
                        .totals
                        .countOnce(keyOf(record, flow), report, counters.bytesMayWrap(), flow, source);
            } else if (firewall) {
                requireNonNull(shared)
                        .connections
                        .countOnce(record.number(FLOW_ID), flow, output.isAlreadyStored(source), source);
            }
            double stated = ownRate ? SamplingRates.statedIn(record) : Flow.UNKNOWN;
            flow.samplingRate = stated > 0 ? stated : rates.of(record);
            flow.correctTimes(set.message().clockOffsetMicros(), set.message().receivedMicros());
            output.end(flow, session.key.sender(), source);
            if (flow.samplingRate < 0 && record.number(SAMPLER_ID, SELECTOR_ID) > 0) {
                unscaled++;
            }
        }
        if (shared != null) {
            exporters.keepWithinBudget(shared, source);
        }
        if (rates.borrowedRates() > 0 && !output.overridesRateOf(session.key.sender())) {
            source.note("flow records with a sampling rate from another port or file", rates.borrowedRates());
        }
        if (unscaled > 0) {
            source.note("sampled flow records whose rate is unknown, left unscaled", unscaled);
            source.hint(
                    "where an exporter does not tell its sampling rate, state it with --sampling-rate N or --sampling-rate EXPORTER=N");
        }
    }

    private static long startMillis(DataSet set, Session session, @Nullable Session shared) {
        Long started = session.startMillisAt(set.message().clockMicros(), session.staleBeforeMicros());
        if (started == null && shared != null) {
            started = shared.startMillisAt(set.message().clockMicros(), session.staleBeforeMicros());
        }
        return started == null ? Flow.UNKNOWN : started;
    }

    private static long keyOf(DataRecords record, Flow flow) {
        long hash = Hashes.mix(flow.fiveTupleHash() + flow.exporter.hash()) + flow.icmpTypeAndCode;
        for (Element element : KEY_ELEMENTS) {
            hash = Hashes.mix(hash) + record.number(element);
        }
        // A record without addresses may be the total between two networks.
        return Hashes.mix(flow.src.isSpecified() ? hash : Hashes.mix(Hashes.mix(hash) + flow.srcAs) + flow.dstAs);
    }

    /** Some templates have both families' fields, and leave the unused pair zero. */
    private static void readAddresses(DataRecords record, Flow flow) {
        boolean usesIpv4 = record.hasSpecified(SRC_IPV4) || record.hasSpecified(DST_IPV4);
        boolean usesIpv6 = record.hasSpecified(SRC_IPV6) || record.hasSpecified(DST_IPV6);
        boolean ipv6 = usesIpv4 == usesIpv6 ? record.number(IP_VERSION) == 6 : usesIpv6;
        record.readAddress(record.has(SRC_IPV6) && (ipv6 || !record.has(SRC_IPV4)) ? SRC_IPV6 : SRC_IPV4, flow.src);
        record.readAddress(record.has(DST_IPV6) && (ipv6 || !record.has(DST_IPV4)) ? DST_IPV6 : DST_IPV4, flow.dst);
    }

    private static void readTransport(DataRecords record, Flow flow) {
        int protocol = record.has(PROTOCOL) ? bounded(record.number(PROTOCOL), 0xFF) : impliedProtocol(record, flow);
        boolean tcp = protocol == IpProtocol.TCP;
        flow.setTransport(
                protocol,
                bounded(record.number(SRC_PORT, tcp ? TCP_SRC_PORT : UDP_SRC_PORT), 0xFFFF),
                bounded(record.number(DST_PORT, tcp ? TCP_DST_PORT : UDP_DST_PORT), 0xFFFF),
                bounded(record.number(TCP_FLAGS), 0xFFFF));
        if (IpProtocol.isIcmp(protocol)) {
            // Exporters fill one of these elements, whatever the IP version, and omit the others or leave them zero.
            long stated = Math.max(
                    Math.max(record.number(ICMP_TYPE_CODE), record.number(ICMPV6_TYPE_CODE)),
                    Math.max(typeAndCode(record, ICMP_TYPE, ICMP_CODE), typeAndCode(record, ICMPV6_TYPE, ICMPV6_CODE)));
            boolean separate = record.has(ICMP_TYPE) || record.has(ICMPV6_TYPE);
            flow.icmpTypeAndCode =
                    stated > 0 || separate ? bounded(stated, 0xFFFF) : Math.max((int) stated, flow.dstPort);
        }
    }

    /** A template for one protocol may leave the protocol out, since its other elements tell it. */
    private static int impliedProtocol(DataRecords record, Flow flow) {
        long icmp = Math.max(record.number(ICMP_TYPE_CODE), typeAndCode(record, ICMP_TYPE, ICMP_CODE));
        long icmpv6 = Math.max(record.number(ICMPV6_TYPE_CODE), typeAndCode(record, ICMPV6_TYPE, ICMPV6_CODE));
        long tcp = Math.max(record.number(TCP_SRC_PORT), record.number(TCP_DST_PORT));
        long udp = Math.max(record.number(UDP_SRC_PORT), record.number(UDP_DST_PORT));
        long port = Math.max(record.number(SRC_PORT), record.number(DST_PORT));
        if (tcp > 0 || record.number(TCP_FLAGS) > 0) {
            return IpProtocol.TCP;
        }
        if (udp > 0) {
            return IpProtocol.UDP;
        }
        // Zero is an echo reply, but in a template that also has ports it is more likely a field left empty.
        long typeAndCode = Math.max(icmp, icmpv6);
        boolean hasPorts = Math.max(port, Math.max(tcp, udp)) >= 0;
        if (typeAndCode < 0 || (hasPorts && (typeAndCode == 0 || record.number(SRC_PORT) > 0))) {
            return Flow.UNKNOWN;
        }
        boolean hasAddress = flow.src.isSpecified() || flow.dst.isSpecified();
        return (hasAddress ? flow.src.isIpv6() || flow.dst.isIpv6() : icmpv6 > icmp)
                ? IpProtocol.ICMPV6
                : IpProtocol.ICMP;
    }

    private static void readRouting(DataRecords record, Flow flow) {
        flow.inInterface = record.number(IN_INTERFACE);
        flow.outInterface = record.number(OUT_INTERFACE);
        flow.direction = Direction.of(record.number(DIRECTION));
        flow.srcAs = record.number(SRC_AS);
        flow.dstAs = record.number(DST_AS);
        readSpecified(record, NEXT_HOP_IPV4, NEXT_HOP_IPV6, flow.nextHop);
        if (!flow.nextHop.isSpecified()) {
            readSpecified(record, BGP_NEXT_HOP_IPV4, BGP_NEXT_HOP_IPV6, flow.nextHop);
        }
        readSpecified(record, EXPORTER_IPV4, EXPORTER_IPV6, flow.exporter);
    }

    /** A packet report (RFC 5476) is one packet, with its first bytes in the place of fields. */
    private void readSampledHeader(DataRecords record, Flow flow) {
        boolean framed = record.has(FRAME_SECTION);
        if ((framed || record.has(IP_SECTION)) && !flow.src.isSpecified()) {
            long ipBytes = framed
                    ? record.describe(FRAME_SECTION, headers, SampledHeaders.Link.ETHERNET, flow)
                    : record.describe(IP_SECTION, headers, SampledHeaders.Link.IP, flow);
            if (flow.packets < 0 && flow.bytes < 0) {
                flow.packets = 1;
                flow.bytes = ipBytes < 0 ? record.number(FRAME_SIZE) : ipBytes;
            }
        }
    }

    private static void readSpecified(DataRecords record, Element ipv4, Element ipv6, FlowAddress into) {
        record.readAddress(record.hasSpecified(ipv4) ? ipv4 : ipv6, into);
    }

    private static long typeAndCode(DataRecords record, Element type, Element code) {
        return record.has(type) ? record.number(type) << 8 | Math.max(0, record.number(code)) : Flow.UNKNOWN;
    }

    private static int bounded(long value, int max) {
        return value >= 0 && value <= max ? (int) value : Flow.UNKNOWN;
    }
}
