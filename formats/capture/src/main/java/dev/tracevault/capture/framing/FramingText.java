package dev.tracevault.capture.framing;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Converts a framing to and from text without spaces, for indexes that let a reader start in the middle of a capture.
 */
public final class FramingText {
    private static final String PCAP = "pcap";
    private static final String PCAPNG = "pcapng";
    private static final int BIG_ENDIAN = 1;
    private static final int EITHER_ORDER = 2;

    private FramingText() {}

    public static String of(Framing framing) {
        if (framing instanceof PcapFraming pcap) {
            return join(
                    PCAP,
                    LongStream.of(
                            (pcap.bigEndian() ? BIG_ENDIAN : 0) | (pcap.lengthsInEitherOrder() ? EITHER_ORDER : 0),
                            pcap.nanosPerTick(),
                            pcap.headerBytes(),
                            pcap.maxCapturedBytes(),
                            pcap.linkType()));
        }
        if (framing instanceof PcapngFraming pcapng) {
            return join(
                    PCAPNG,
                    LongStream.concat(
                            LongStream.of(pcapng.bigEndian() ? BIG_ENDIAN : 0),
                            pcapng.interfaces().stream()
                                    .flatMapToLong(one -> LongStream.of(
                                            one.linkType(), one.snapLength(), one.resolution(), one.offsetSeconds()))));
        }
        return PCAP;
    }

    public static Framing parse(String text) {
        long[] numbers =
                Stream.of(text.split(",")).skip(1).mapToLong(Long::parseLong).toArray();
        if (numbers.length == 0) {
            return new PcapFraming.FileHeader();
        }
        boolean bigEndian = (numbers[0] & BIG_ENDIAN) != 0;
        if (!text.startsWith(PCAPNG)) {
            return new PcapFraming(
                    bigEndian,
                    (int) numbers[1],
                    (int) numbers[2],
                    (int) numbers[3],
                    (int) numbers[4],
                    (numbers[0] & EITHER_ORDER) != 0);
        }
        return new PcapngFraming(
                bigEndian,
                IntStream.iterate(1, at -> at < numbers.length, at -> at + 4)
                        .mapToObj(at -> new CaptureInterface(
                                (int) numbers[at], numbers[at + 1], (int) numbers[at + 2], numbers[at + 3]))
                        .toList());
    }

    private static String join(String format, LongStream numbers) {
        return numbers.mapToObj(Long::toString).collect(Collectors.joining(",", format + ",", ""));
    }
}
