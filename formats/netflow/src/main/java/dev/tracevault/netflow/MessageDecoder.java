package dev.tracevault.netflow;

import dev.tracevault.model.Source;
import org.jspecify.annotations.Nullable;

/** Splits NetFlow v9 (RFC 3954) and IPFIX (RFC 7011) messages into their sets. */
final class MessageDecoder {
    private final Exporters exporters;
    private final DataSets data;
    private final SequenceGaps sequences;

    // The counts for the message being read. They are negative once a set's records cannot be counted.
    private long records;
    private long flows;

    MessageDecoder(Exporters exporters, DataSets data, SequenceGaps sequences) {
        this.exporters = exporters;
        this.data = data;
        this.sequences = sequences;
    }

    /**
     * Decodes a NetFlow v9 message. The header's count of records is not used, because exporters disagree on what it
     * counts.
     *
     * @param isNew false for an export that has been seen before, whose sequence number is therefore ignored
     */
    void decodeV9(Export export, Source source, boolean isNew) {
        Session.Key key = new Session.Key(export.sender(), false, export.u32(16));
        MessageHeader message = messageOf(export, source, key, export.exportMicros(8), export.u32(4));
        readSets(message, export, ExportProtocol.NETFLOW_V9.headerBytes, export.sentBytes());
        if (isNew) {
            trackSequence(message, ExportProtocol.NETFLOW_V9, export.u32(12));
        }
    }

    /** A datagram should hold one message, but some hold several. */
    void decodeIpfix(Export export, Source source, boolean isNew) {
        int headerBytes = ExportProtocol.IPFIX.headerBytes;
        int at = 0;
        while (at + headerBytes <= export.length() && export.u16(at) == 10 && export.u16(at + 2) >= headerBytes) {
            Session.Key key = new Session.Key(export.sender(), true, export.u32(at + 12));
            MessageHeader message = messageOf(export, source, key, export.exportMicros(at + 4), Flow.UNKNOWN);
            int end = at + export.u16(at + 2);
            readSets(message, export, at + headerBytes, end);
            if (isNew) {
                trackSequence(message, ExportProtocol.IPFIX, export.u32(at + 8));
            }
            at = end;
        }
        if (export.isCut() && at <= export.length() && export.length() < at + headerBytes) {
            SkipCause.CUT_SHORT.count(source);
        } else if (!ExportProtocol.isZero(export, at)) {
            SkipCause.NOT_UNDERSTOOD.count(source);
        }
    }

    /**
     * Announcements are ordered by the time of arrival if it is known, since an exporter's clock may be unset or may
     * jump.
     */
    private MessageHeader messageOf(
            Export export, Source source, Session.Key key, long exportMicros, long uptimeMillis) {
        long micros = export.receivedMicros() == 0 ? exportMicros : export.receivedMicros();
        long clockMicros = exporters.session(key).advanceTo(micros);
        return new MessageHeader(
                source,
                key,
                exportMicros,
                uptimeMillis,
                export.receivedMicros(),
                clockMicros,
                export.clockOffsetMicros());
    }

    private void trackSequence(MessageHeader message, ExportProtocol protocol, long sequenceNumber) {
        sequences.add(
                message.session().sender(),
                protocol,
                message.session().domain(),
                new SequenceWindow.SequencedExport(
                        (int) sequenceNumber, records, flows, message.uptimeMillis(), message.exportMicros()),
                message.source());
    }

    private void count(DataSet set, @Nullable Template template) {
        if (template == null) {
            markCountsUnknown();
        } else if (records >= 0) {
            int count = set.countRecords(template);
            records += count;
            flows += template.isOptions() ? 0 : count;
        }
    }

    private void markCountsUnknown() {
        records = Flow.UNKNOWN;
        flows = Flow.UNKNOWN;
    }

    private void readSets(MessageHeader message, Export export, int from, int sentEnd) {
        Session session = exporters.session(message.session());
        int end = Math.min(sentEnd, export.length());
        Export body = new Export(export.bytes(), export.start(), export.start() + end, sentEnd, export.sender(), 0);
        boolean cut = body.isCut();
        records = 0;
        flows = 0;
        int at = from;
        while (end - at >= ExportProtocol.SET_HEADER_BYTES) {
            int length = body.u16(at + 2);
            if (length < ExportProtocol.SET_HEADER_BYTES) {
                if (!ExportProtocol.isZero(body, at)) {
                    SkipCause.NOT_UNDERSTOOD.count(message.source());
                    markCountsUnknown();
                }
                break;
            }
            boolean setIsCut = length > end - at;
            int setEnd = Math.min(at + length, end);
            readSet(message, session, body.u16(at), body, at + ExportProtocol.SET_HEADER_BYTES, setEnd, setIsCut);
            cut |= setIsCut;
            at = setEnd;
        }
        if (cut) {
            SkipCause.CUT_SHORT.count(message.source());
            markCountsUnknown();
        }
        data.endMessage(message, session);
        exporters.keepWithinBudget(session, message.source());
    }

    private void readSet(MessageHeader message, Session session, int id, Export body, int from, int to, boolean cut) {
        int templateSetId = message.isIpfix() ? 2 : 0;
        int start = body.start() + from;
        int end = body.start() + to;
        if (id >= ExportProtocol.FIRST_DATA_SET) {
            DataSet set = new DataSet(message, id, body.bytes(), start, end, cut);
            count(set, data.accept(set, session));
        } else if (id == templateSetId || id == templateSetId + 1) {
            new TemplateSets(exporters, message, session, id != templateSetId)
                    .read(
                            body.bytes(),
                            start,
                            end,
                            (defined, template) -> data.templateArrived(session, defined, template));
        } else {
            SkipCause.NOT_UNDERSTOOD.count(message.source());
        }
    }
}
