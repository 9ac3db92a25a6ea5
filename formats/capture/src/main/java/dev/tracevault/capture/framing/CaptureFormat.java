package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Bytes;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The file formats that hold packets. */
public enum CaptureFormat {
    PCAP,
    PCAPNG;

    /** Tells the format from a file's first bytes; its name plays no part. */
    public static Optional<CaptureFormat> of(byte[] head) {
        if (head.length >= 4 && PcapFraming.isMagic(Bytes.i32(head, 0))) {
            return Optional.of(PCAP);
        }
        // The block type alone is four line ends, which a text file may start with.
        boolean section = head.length >= 12
                && Bytes.i32(head, 0) == PcapngFraming.SECTION_HEADER
                && PcapngFraming.isByteOrderMark(Bytes.i32(head, 8));
        return section ? Optional.of(PCAPNG) : Optional.empty();
    }

    /**
     * When a capture starts: the median time of its first five packets, so that one stray time does not
     * decide. It is 0 if none has a time.
     */
    public long startMicros(byte[] head) {
        long[] micros = firstTimes(head);
        return micros.length == 0 ? 0 : micros[micros.length / 2];
    }

    /** The earliest time among a capture's first five packets, ignoring any more than a day before their median. */
    public long firstMicros(byte[] head) {
        long[] micros = firstTimes(head);
        return LongStream.of(micros)
                .filter(time -> micros[micros.length / 2] - time <= TimeUnit.DAYS.toMicros(1))
                .findFirst()
                .orElse(0);
    }

    private long[] firstTimes(byte[] head) {
        Split split = new Split();
        split.load(new ArrayContent(head), 0, head.length);
        split.readFrom(start());
        return IntStream.range(0, split.packets().size())
                .mapToLong(index -> split.packets().get(index).timeNanos)
                .filter(nanos -> nanos != Packet.NONE)
                .limit(5)
                .map(nanos -> nanos / 1000)
                .sorted()
                .toArray();
    }

    public Boundary start() {
        return new Boundary(0, this == PCAP ? new PcapFraming.FileHeader() : PcapngFraming.BEFORE_FIRST_SECTION);
    }
}
