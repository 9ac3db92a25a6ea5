package dev.tracevault.netflow.internal;

import dev.tracevault.model.internal.Source;

/** Splits NetFlow v9 (RFC 3954) and IPFIX (RFC 7011) messages into their sets. */
final class MessageDecoder {
    private final Exporters exporters;
    private final DataSets data;

    MessageDecoder(Exporters exporters, DataSets data) {
        this.exporters = exporters;
        this.data = data;
    }

    /** The header's count of records is not used: exporters disagree on what it counts. */
    void decodeV9(Export export, Source source) {
        Session.Key key = new Session.Key(export.sender(), false, export.u32(16));
        Message message = new Message(source, key, export.exportMicros(8), export.u32(4), export.receivedMicros());
        readSets(message, export, ExportProtocol.NETFLOW_V9.headerBytes, export.sentBytes());
    }

    /** A datagram should hold one message, but some hold several. */
    void decodeIpfix(Export export, Source source) {
        int headerBytes = ExportProtocol.IPFIX.headerBytes;
        int at = 0;
        while (at + headerBytes <= export.length() && export.u16(at) == 10 && export.u16(at + 2) >= headerBytes) {
            Session.Key key = new Session.Key(export.sender(), true, export.u32(at + 12));
            Message message =
                    new Message(source, key, export.exportMicros(at + 4), Flow.UNKNOWN, export.receivedMicros());
            int end = at + export.u16(at + 2);
            readSets(message, export, at + headerBytes, end);
            at = end;
        }
        if (export.isCut() && at <= export.length() && export.length() < at + headerBytes) {
            Loss.CUT_SHORT.count(source);
        } else if (!ExportProtocol.isZero(export, at)) {
            Loss.NOT_UNDERSTOOD.count(source);
        }
    }

    void finish() {
        data.finish();
    }

    private void readSets(Message message, Export export, int from, int sentEnd) {
        Session session = exporters.session(message.session());
        int end = Math.min(sentEnd, export.length());
        Export body = new Export(export.bytes(), export.start(), export.start() + end, sentEnd, export.sender(), 0);
        boolean cut = body.isCut();
        int at = from;
        while (end - at >= ExportProtocol.SET_HEADER_BYTES) {
            int length = body.u16(at + 2);
            if (length < ExportProtocol.SET_HEADER_BYTES) {
                if (!ExportProtocol.isZero(body, at)) {
                    Loss.NOT_UNDERSTOOD.count(message.source());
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
            Loss.CUT_SHORT.count(message.source());
        }
        data.endMessage(message, session);
        exporters.keepWithinBudget(session, message.source());
    }

    private void readSet(Message message, Session session, int id, Export body, int from, int to, boolean cut) {
        int templateSetId = message.isIpfix() ? 2 : 0;
        int start = body.start() + from;
        int end = body.start() + to;
        if (id >= ExportProtocol.FIRST_DATA_SET) {
            data.accept(new DataSet(message, id, body.bytes(), start, end, cut), session);
        } else if (id == templateSetId || id == templateSetId + 1) {
            new TemplateSets(message, session, id != templateSetId, body.bytes(), start, end)
                    .read(defined -> data.templateArrived(session, defined));
        } else {
            Loss.NOT_UNDERSTOOD.count(message.source());
        }
    }
}
