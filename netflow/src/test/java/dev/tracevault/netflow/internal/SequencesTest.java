package dev.tracevault.netflow.internal;

import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Exports;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SequencesTest {
    @Test
    void v5CountsFlows() {
        byte[] record = Exports.v5Record("10.0.0.1", 1, 0, 0);
        byte[] two = Exports.v5(0, 0, record, record);

        assertThat(missing(numbered(two, 16, 10), numbered(two, 16, 12), numbered(two, 16, 20)))
                .containsExactly(0L, 0L, 6L);
    }

    @Test
    void v9CountsDatagramsAcrossTheWrap() {
        byte[] v9 = Exports.v9(0, 0, set(256, i32(1), i32(2)));

        assertThat(missing(numbered(v9, 12, -1), numbered(v9, 12, 0), numbered(v9, 12, 3)))
                .containsExactly(0L, 0L, 2L);
    }

    @Test
    void ipfixCountsRecordsAndALateMessageOpensNoNewGap() {
        assertThat(missing(ipfix(1, 10), ipfix(2, 50), ipfix(1, 14), ipfix(1, 12), ipfix(1, 16)))
                .containsExactly(0L, 0L, 2L, 0L, 0L);
    }

    @Test
    void aDatagramOfSeveralDomainsOpensNoFalseGap() {
        assertThat(missing(ipfix(2, 50), join(ipfix(1, 10), ipfix(2, 52)), ipfix(2, 53), ipfix(1, 11)))
                .containsOnly(0L);
    }

    @Test
    void sflowAgentsBehindOneRelayCountApart() {
        byte[] one = Exports.sflow("192.0.2.8");
        byte[] other = Exports.sflow("192.0.2.9");

        assertThat(missing(numbered(one, 16, 5), numbered(other, 16, 900), numbered(one, 16, 7)))
                .containsExactly(0L, 0L, 1L);
    }

    @Test
    void anSflowAgentMayHaveNoAddress() {
        byte[] datagram = join(i32(5), i32(0), i32(1), i32(0), i32(0), i32(1), Exports.tagged(2, new byte[12]));

        assertThat(missing(numbered(datagram, 12, 5), numbered(datagram, 12, 8)))
                .containsExactly(0L, 2L);
    }

    private static byte[] ipfix(int domain, int number) {
        return numbered(Exports.ipfix(domain, set(256, i32(1), i32(2))), 8, number);
    }

    private static byte[] numbered(byte[] datagram, int offset, int number) {
        return ByteBuffer.wrap(datagram.clone()).putInt(offset, number).array();
    }

    /** Every datagram is said to have held two records. */
    private static List<Long> missing(byte[]... datagrams) {
        Sequences sequences = new Sequences();
        return Stream.of(datagrams)
                .map(datagram -> sequences.missingBefore(Decoding.export("192.0.2.1", 1, datagram, datagram.length), 2))
                .toList();
    }
}
