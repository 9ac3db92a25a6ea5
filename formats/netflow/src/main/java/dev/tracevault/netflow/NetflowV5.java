package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import dev.tracevault.model.Source;

/** NetFlow v5: a header, then records of one fixed layout. */
final class NetflowV5 {
    static final int HEADER_BYTES = 24;

    private static final int RECORD_BYTES = 48;

    /** The two bits above these give the sampling mode, which many exporters leave zero although they sample. */
    private static final int INTERVAL_BITS = 0x3FFF;

    private final FlowOutput output;
    private final SequenceGaps sequences;

    NetflowV5(FlowOutput output, SequenceGaps sequences) {
        this.sequences = sequences;
        this.output = output;
    }

    static int lengthOf(int records) {
        return HEADER_BYTES + records * RECORD_BYTES;
    }

    void decode(Export export, Source source) {
        int claimed = export.u16(2);
        int whole = Math.min(claimed, (export.length() - HEADER_BYTES) / RECORD_BYTES);
        long uptimeMillis = export.u32(4);
        long exportMicros = export.exportMicros(8) + (export.u32(8) == 0 ? 0 : export.u32(12) / 1000 % 1_000_000);
        int interval = export.u16(22) & INTERVAL_BITS;
        sequences.add(
                export.sender(),
                ExportProtocol.NETFLOW_V5,
                export.u16(20), // The engine's type and id.
                new SequenceWindow.SequencedExport((int) export.u32(16), claimed, claimed, uptimeMillis, exportMicros),
                source);
        for (int index = 0; index < whole; index++) {
            Flow flow = output.begin(source);
            read(export.bytes(), export.start() + lengthOf(index), uptimeMillis, exportMicros, flow);
            flow.samplingRate = interval == 0 ? Flow.UNKNOWN : interval;
            flow.correctTimes(export.clockOffsetMicros(), export.receivedMicros());
            output.end(flow, export.sender(), source);
        }
        if (whole < claimed) {
            SkipCause.RECORD_CUT_SHORT.count(source, claimed - whole);
        } else if (!ExportProtocol.isZero(export, lengthOf(claimed))) {
            SkipCause.NOT_UNDERSTOOD.count(source);
        }
    }

    private static void read(byte[] bytes, int at, long uptimeMillis, long exportMicros, Flow flow) {
        flow.src.read(false, bytes, at);
        flow.dst.read(false, bytes, at + 4);
        flow.nextHop.read(false, bytes, at + 8);
        flow.inInterface = Bytes.u16(bytes, at + 12);
        flow.outInterface = Bytes.u16(bytes, at + 14);
        flow.setCounters(Bytes.u32(bytes, at + 16), Bytes.u32(bytes, at + 20));
        flow.setTimes(
                Uptime.toMicros(Bytes.u32(bytes, at + 24), uptimeMillis, exportMicros),
                Uptime.toMicros(Bytes.u32(bytes, at + 28), uptimeMillis, exportMicros));
        flow.setTransport(
                Bytes.u8(bytes, at + 38),
                Bytes.u16(bytes, at + 32),
                Bytes.u16(bytes, at + 34),
                Bytes.u8(bytes, at + 37));
        flow.srcAs = Bytes.u16(bytes, at + 40);
        flow.dstAs = Bytes.u16(bytes, at + 42);
    }
}
