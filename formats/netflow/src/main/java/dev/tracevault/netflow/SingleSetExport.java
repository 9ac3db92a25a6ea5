package dev.tracevault.netflow;

import java.nio.ByteBuffer;

/**
 * Wraps one data set in an export message, so that a set that waits for its template can be saved and decoded later.
 */
final class SingleSetExport {
    private SingleSetExport() {}

    static Export of(DataSet set) {
        MessageHeader message = set.message();
        int dataBytes = set.end() - set.start();
        int setBytes = ExportProtocol.SET_HEADER_BYTES + dataBytes;
        int length = (message.isIpfix() ? ExportProtocol.IPFIX : ExportProtocol.NETFLOW_V9).headerBytes + setBytes;
        ByteBuffer out = ByteBuffer.allocate(length);
        if (message.isIpfix()) {
            out.putShort((short) 10).putShort((short) length);
        } else {
            out.putShort((short) 9).putShort((short) 1).putInt((int) message.uptimeMillis());
        }
        out.putInt((int) (message.exportMicros() / 1_000_000)).putInt(0).putInt((int)
                message.session().domain());
        out.putShort((short) set.templateId()).putShort((short) setBytes).put(set.bytes(), set.start(), dataBytes);
        return new Export(
                out.array(),
                0,
                length,
                length,
                message.session().sender(),
                message.receivedMicros(),
                message.clockOffsetMicros());
    }
}
