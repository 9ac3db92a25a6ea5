package dev.tracevault.demo;

import static dev.tracevault.demo.Office.SECOND;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The TCP flows that the router exports, as an IPFIX file (RFC 5655). */
final class RouterFlows {
    private static final int TEMPLATE_SET = 2;
    private static final int TEMPLATE_ID = 256;
    private static final int RECORDS_PER_MESSAGE = 25;
    /** Each information element and its length: times, addresses, ports, protocol, flags, packets and bytes. */
    private static final int[] FIELDS = {152, 8, 153, 8, 8, 4, 12, 4, 7, 2, 11, 2, 4, 1, 6, 1, 2, 4, 1, 4};

    private static final int SYN = 0x02;
    private static final int SYN_ACK = 0x12;
    private static final int RST_ACK = 0x14;
    private static final int WHOLE_CONNECTION = 0x1B;

    private record Flow(
            long micros,
            long endMicros,
            Host source,
            int sourcePort,
            Host target,
            int targetPort,
            int flags,
            int packets,
            int bytes) {}

    private final List<Flow> flows = new ArrayList<>();

    void addProbe(long at, Host client, int clientPort, Host server, int serverPort, boolean open) {
        flows.add(new Flow(at, at, client, clientPort, server, serverPort, SYN, 1, 44));
        flows.add(new Flow(
                at + 1_000, at + 1_000, server, serverPort, client, clientPort, open ? SYN_ACK : RST_ACK, 1, 40));
    }

    void addConnection(
            long at,
            long lastingMicros,
            Host client,
            int clientPort,
            Host server,
            int serverPort,
            int sentBytes,
            int receivedBytes) {
        long end = at + lastingMicros;
        flows.add(new Flow(
                at, end, client, clientPort, server, serverPort, WHOLE_CONNECTION, 12 + sentBytes / 1400, sentBytes));
        flows.add(new Flow(
                at + 1_000,
                end,
                server,
                serverPort,
                client,
                clientPort,
                WHOLE_CONNECTION,
                12 + receivedBytes / 1400,
                receivedBytes));
    }

    byte[] toIpfixFile() {
        flows.sort(Comparator.comparingLong(Flow::endMicros));
        MessageBuilder template = new MessageBuilder().u16(TEMPLATE_ID).u16(FIELDS.length / 2);
        Arrays.stream(FIELDS).forEach(template::u16);
        MessageBuilder file = new MessageBuilder().add(message(0, 0, TEMPLATE_SET, template));
        for (int sent = 0; sent < flows.size(); sent += RECORDS_PER_MESSAGE) {
            List<Flow> part = flows.subList(sent, Math.min(sent + RECORDS_PER_MESSAGE, flows.size()));
            MessageBuilder records = new MessageBuilder();
            part.forEach(flow -> write(flow, records));
            file.add(message(part.get(part.size() - 1).endMicros() + SECOND, sent, TEMPLATE_ID, records));
        }
        return file.toArray();
    }

    private static void write(Flow flow, MessageBuilder out) {
        for (long micros : new long[] {flow.micros(), flow.endMicros()}) {
            long millis = Office.START.toEpochMilli() + micros / 1000;
            out.u32((int) (millis >> 32)).u32((int) millis);
        }
        out.add(flow.source().bytes())
                .add(flow.target().bytes())
                .u16(flow.sourcePort())
                .u16(flow.targetPort());
        out.u8(6).u8(flow.flags()).u32(flow.packets()).u32(flow.bytes());
    }

    private static byte[] message(long micros, int sequence, int setId, MessageBuilder content) {
        byte[] set = content.toArray();
        int seconds = Math.toIntExact(Office.START.getEpochSecond() + micros / SECOND);
        return new MessageBuilder()
                .u16(10)
                .u16(20 + set.length)
                .u32(seconds)
                .u32(sequence)
                .u32(1)
                .u16(setId)
                .u16(4 + set.length)
                .add(set)
                .toArray();
    }
}
