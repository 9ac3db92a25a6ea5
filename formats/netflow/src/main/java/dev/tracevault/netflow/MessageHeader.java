package dev.tracevault.netflow;

import dev.tracevault.model.Source;

/**
 * What a NetFlow v9 or IPFIX header says of the sets that follow it, and where they came from.
 *
 * @param uptimeMillis the exporter's uptime at {@code exportMicros}; IPFIX leaves it {@link Flow#UNKNOWN}
 * @param clockMicros the time by which the message is ordered among its session's announcements; see
 *     {@link Session#advanceTo}
 */
record MessageHeader(
        Source source,
        Session.Key session,
        long exportMicros,
        long uptimeMillis,
        long receivedMicros,
        long clockMicros,
        long clockOffsetMicros) {
    boolean isIpfix() {
        return session.ipfix();
    }
}
