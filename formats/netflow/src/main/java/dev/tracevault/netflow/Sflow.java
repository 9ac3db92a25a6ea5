package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Source;
import java.util.Objects;

/** sFlow version 5. Each flow sample is one packet, and becomes one flow at the time that its datagram arrived. */
final class Sflow {
    // The standard sample formats. A vendor's format has its enterprise number in the upper 20 bits.
    private static final int FLOW_SAMPLE = 1;
    private static final int COUNTER_SAMPLE = 2;
    private static final int EXPANDED_FLOW_SAMPLE = 3;
    private static final int EXPANDED_COUNTER_SAMPLE = 4;

    // Special interface values: unknown to the agent, and the device itself in compact and in expanded samples.
    private static final int UNKNOWN_INTERFACE = 0;
    private static final int INTERNAL = 0x3FFF_FFFF;
    private static final long EXPANDED_INTERNAL = 0xFFFF_FFFFL;

    /** The type of a data source that is an interface, and not a VLAN or a whole module. */
    private static final int INTERFACE_SOURCE = 0;

    private final FlowOutput output;
    private final SflowRecords records;
    private final FlowAddress agent = new FlowAddress();
    private final SequenceGaps sequences;
    private final SflowDrops drops;

    /**
     * A hash of the datagram's agent and sub-agent. Each has its own sequence numbers, though a relay may send for
     * many.
     */
    private long subAgent;

    Sflow(FlowOutput output, SampledHeaders headers, SequenceGaps sequences, ReportedLoss loss) {
        this.sequences = sequences;
        this.drops = new SflowDrops(loss);
        this.output = output;
        this.records = new SflowRecords(headers);
    }

    void decode(Export export, Source source) {
        XdrReader datagram = new XdrReader(export.bytes(), export.start() + 4, export.end());
        agent.clear();
        datagram.typedAddress(agent);
        subAgent = Hashes.mix(agent.hash() + datagram.u32());
        SequenceWindow.SequencedExport numbered =
                new SequenceWindow.SequencedExport((int) datagram.u32(), 1, 1, datagram.u32(), export.receivedMicros());
        if (!datagram.isOverrun()) {
            sequences.add(export.sender(), ExportProtocol.SFLOW_V5, subAgent, numbered, source);
        }
        for (long left = datagram.u32(); left > 0 && !datagram.isOverrun(); left--) {
            int format = (int) datagram.u32();
            XdrReader sample = datagram.opaque();
            if (!datagram.isOverrun()) {
                switch (format) {
                    case FLOW_SAMPLE -> readFlowSample(sample, false, export, source);
                    case EXPANDED_FLOW_SAMPLE -> readFlowSample(sample, true, export, source);
                    case COUNTER_SAMPLE, EXPANDED_COUNTER_SAMPLE ->
                        source.note("sFlow counter samples, which are not flows");
                    default -> source.note("sFlow samples of other kinds, which are not flows");
                }
            }
        }
        if (datagram.isOverrun()) {
            SkipCause.CUT_SHORT.count(source);
        }
    }

    private void readFlowSample(XdrReader sample, boolean expanded, Export export, Source source) {
        int sampleNumber = (int) sample.u32();
        long sourceWord = sample.u32();
        long sourceType = expanded ? sourceWord : sourceWord >>> 24;
        long sourceIndex = expanded ? sample.u32() : sourceWord & 0xFF_FFFF;
        long rate = sample.u32();
        sample.skip(4); // The sample pool.
        long dropped = sample.u32();
        long in = readInterface(sample, expanded);
        long out = readInterface(sample, expanded);
        long count = sample.u32();
        if (sample.isOverrun()) {
            SkipCause.NOT_UNDERSTOOD.count(source);
            return;
        }
        long dataSource =
                Hashes.mix(subAgent + Objects.hashCode(export.sender().address())) + (sourceType << 32 | sourceIndex);
        drops.add(export.sender().address(), dataSource, sampleNumber, dropped, source);
        Flow flow = output.begin(source);
        flow.setTimes(export.receivedMicros(), export.receivedMicros());
        flow.exporter.set(agent.value());
        flow.samplingRate = rate == 0 ? Flow.UNKNOWN : rate;
        flow.inInterface = in;
        flow.outInterface = out;
        // The data source is the interface that sampled the packet. If it is only the input or only the output, that
        // gives the direction.
        if (sourceType == INTERFACE_SOURCE && (sourceIndex == in) != (sourceIndex == out)) {
            flow.direction = sourceIndex == in ? Direction.INGRESS : Direction.EGRESS;
        }
        if (!records.read(sample, count, flow)) {
            source.note("sFlow samples kept without a part that is not understood");
        } else if (flow.protocol == Flow.UNKNOWN) {
            source.note("sFlow samples in which no IP was found, kept without addresses");
        }
        output.end(flow, export.sender(), source);
    }

    /** Only format 0 is an interface index. The other formats mean a dropped packet, or several interfaces. */
    private static long readInterface(XdrReader sample, boolean expanded) {
        long first = sample.u32();
        long format = expanded ? first : first >>> 30;
        long value = expanded ? sample.u32() : first;
        boolean isIndex = format == 0 && value != UNKNOWN_INTERFACE && value != INTERNAL && value != EXPANDED_INTERNAL;
        return isIndex ? value : Flow.UNKNOWN;
    }
}
