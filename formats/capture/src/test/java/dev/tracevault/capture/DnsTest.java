package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.tracevault.model.tables.Dns;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DnsTest {
    private final Recording recording = new Recording();

    @Test
    void pairsByIdAndNameAndKeepsWhatIsUnpaired() {
        ask(0, SampleMessages.query(1, "Example.ORG"));
        ask(10, SampleMessages.query(2, "lost.example"));
        ask(20, SampleMessages.query(1, "example.org"));
        answer(30, SampleMessages.response(2, "other.example"));
        answer(500, SampleMessages.response(1, "example.org"));
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.select(
                        Dns.TABLE, "client_ip has_query name type response_code answers answer_names latency_us"))
                .containsExactly(
                        "192.0.2.1 true example.org A NOERROR 198.51.100.7,2001:db8::7 cdn.example.org 500",
                        "192.0.2.1 true lost.example A null null null null",
                        "192.0.2.1 true example.org A null null null null",
                        "192.0.2.1 false other.example A NOERROR 198.51.100.7,2001:db8::7 cdn.other.example null");
        assertThat(analysis.connections("service")).containsExactly("dns");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 20, 1000})
    void readsSeveralMessagesFromATcpStream(int segmentBytes) {
        TcpScript tcp = TcpScript.toPort(recording, 53).handshake();
        byte[] queries = join(
                SampleMessages.framed(SampleMessages.query(1, "a.example")),
                SampleMessages.framed(SampleMessages.query(2, "b.example")));
        for (int at = 0; at < queries.length; at += segmentBytes) {
            tcp.client.send(Arrays.copyOfRange(queries, at, Math.min(at + segmentBytes, queries.length)));
        }
        tcp.server.send(join(
                SampleMessages.framed(SampleMessages.response(2, "b.example")),
                SampleMessages.framed(SampleMessages.response(1, "a.example"))));
        assertThat(Analysis.of(recording).select(Dns.TABLE, "name has_query has_response"))
                .containsExactlyInAnyOrder("a.example true true", "b.example true true");
    }

    @Test
    void aResponseCapturedJustBeforeItsQueryPairsWithIt() {
        answer(0, SampleMessages.response(1, "example.org"));
        ask(5, SampleMessages.query(1, "example.org"));
        assertThat(Analysis.of(recording).select(Dns.TABLE, "has_query has_response latency_us"))
                .containsExactly("true true null");
    }

    @Test
    void aShortSnapLengthKeepsTheFieldsThatWereCaptured() {
        answer(0, SampleMessages.response(1, "example.org"));
        Analysis analysis = Analysis.of(recording.snapLength(110));
        assertThat(analysis.select(Dns.TABLE, "name answers incomplete"))
                .containsExactly("example.org 198.51.100.7 true");
        assertThat(analysis.source().notes()).containsExactly(entry("DNS messages cut short", 1L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"c00c", "0161 c00c"})
    void aCompressionLoopMeetsItsLimit(String name) {
        ask(0, join("0001 0100 0001 0000 0000 0000", name, "0001 0001"));
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.select(Dns.TABLE, "name incomplete")).containsExactly("null true");
        assertThat(analysis.source().notes()).containsExactly(entry("DNS names that loop or are too long", 1L));
    }

    @Test
    void oddBytesInALabelAreEscaped() {
        ask(0, join("0001 0100 0001 0000 0000 0000", "04 612e1bff 00", "0010 0001"));
        assertThat(Analysis.of(recording).select(Dns.TABLE, "name type")).containsExactly("a\\046\\027\\255 TXT");
    }

    private void ask(long micros, byte[] message) {
        recording.ip(micros, ip("192.0.2.1", "192.0.2.53", 17, udp(5000, 53, message)));
    }

    private void answer(long micros, byte[] message) {
        recording.ip(micros, ip("192.0.2.53", "192.0.2.1", 17, udp(53, 5000, message)));
    }
}
