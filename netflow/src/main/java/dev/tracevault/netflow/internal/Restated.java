package dev.tracevault.netflow.internal;

import java.nio.ByteBuffer;

/** Makes an export of one set, so that what a decoder knows or holds can be stored in the exporters' own format. */
final class Restated {
    private Restated() {}

    static Export of(Message message, int setId, byte[] bytes, int start, int end) {
        int setBytes = ExportProtocol.SET_HEADER_BYTES + end - start;
        int length = (message.isIpfix() ? ExportProtocol.IPFIX : ExportProtocol.NETFLOW_V9).headerBytes + setBytes;
        ByteBuffer out = ByteBuffer.allocate(length);
        if (message.isIpfix()) {
            out.putShort((short) 10).putShort((short) length);
        } else {
            out.putShort((short) 9).putShort((short) 1).putInt((int) message.uptimeMillis());
        }
        out.putInt((int) (message.exportMicros() / 1_000_000)).putInt(0).putInt((int)
                message.session().domain());
        out.putShort((short) setId).putShort((short) setBytes).put(bytes, start, end - start);
        return new Export(out.array(), 0, length, length, message.session().sender(), message.receivedMicros());
    }

    static Export of(DataSet set) {
        return of(set.message(), set.templateId(), set.bytes(), set.start(), set.end());
    }
}
