package dev.tracevault.netflow;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A decoder with everything that it has written. */
final class Decoding {
    final Source source = new Source(1, 0);
    final ExportDecoder decoder;

    private final FlowBatch batch = new FlowBatch();
    private final CollectedRows rows = new CollectedRows();

    Decoding(String... overrides) {
        this(Duration.ofMinutes(10), 1 << 20, 1 << 20, overrides);
    }

    Decoding(Duration rateWait, long stateBytes, long heldBytes, String... overrides) {
        // Packet headers are decoded in another module, and tested there.
        SampledHeaders headers = (link, bytes, start, length, frameBytes, flow) -> {
            Objects.checkFromIndexSize(start, length, bytes.length);
            return Flow.UNKNOWN;
        };
        decoder = new ExportDecoder(
                batch, SamplingOverrides.parse(List.of(overrides)), headers, rateWait, stateBytes, heldBytes);
    }

    static Export export(String address, int port, byte[] datagram, int captured) {
        // The datagram starts inside the array and ends with it, so that a wrong offset makes the test fail.
        byte[] bytes = Frames.join("ffffff", Arrays.copyOf(datagram, captured));
        Sender sender = new Sender(IpAddress.parse(address).orElseThrow(), port);
        return new Export(bytes, 3, bytes.length, datagram.length, sender, Recording.START_MICROS + 5);
    }

    Decoding take(byte[]... datagrams) {
        return from("192.0.2.1", 50_000, datagrams);
    }

    Decoding from(String address, int port, byte[]... datagrams) {
        for (byte[] datagram : datagrams) {
            decoder.decode(export(address, port, datagram, datagram.length), source);
        }
        return this;
    }

    /** Datagrams from 192.0.2.1 that arrive this many seconds after the others. */
    Decoding at(int seconds, int port, byte[]... datagrams) {
        Sender sender = new Sender(IpAddress.parse("192.0.2.1").orElseThrow(), port);
        long micros = Recording.START_MICROS + seconds * 1_000_000L;
        for (byte[] bytes : datagrams) {
            decoder.decode(new Export(bytes, 0, bytes.length, bytes.length, sender, micros), source);
        }
        return this;
    }

    Decoding takeFile(byte[]... messages) {
        ExportFile.IPFIX.read(new ArrayContent(Frames.join((Object[]) messages)), source, decoder);
        return this;
    }

    /** A new decoder that has what this one saved. */
    Decoding restarted() {
        Decoding next = new Decoding();
        decoder.finish();
        decoder.saveAll().forEach(next.decoder::restore);
        return next;
    }

    Decoding takeCut(byte[] datagram, int missingBytes) {
        decoder.decode(export("192.0.2.1", 50_000, datagram, datagram.length - missingBytes), source);
        return this;
    }

    int flowsSoFar() {
        return batch.size();
    }

    /** Finishes, checks that the account balances, and returns the columns of each row. */
    List<String> select(String... columns) {
        decoder.finish();
        batch.drainTo(rows.newSink().writer(Flows.TABLE));
        List<String> selected = rows.select(Flows.TABLE, columns);
        assertThat(source.records() - source.skipped()).isEqualTo(selected.size());
        return selected;
    }

    /** Each flow's start and end, in microseconds from the time in the headers. */
    List<String> times() {
        return select("ts", "end_ts").stream()
                .map(row -> Stream.of(row.split(" ", -1))
                        .map(time -> Long.toString(Long.parseLong(time) - Recording.START_MICROS))
                        .collect(joining(" ")))
                .toList();
    }
}
