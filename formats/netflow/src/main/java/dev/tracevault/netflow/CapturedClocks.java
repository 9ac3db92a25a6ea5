package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Source;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Finds the exporters whose clocks differ from their capture's. Either may be the wrong one, so nothing is corrected. */
final class CapturedClocks {
    private static final int MAX_EXPORTERS = 4096;

    private record CapturedExporter(Source capture, IpAddress address) {}

    /** The largest clock difference of each exporter. */
    private final Map<CapturedExporter, Long> offsetsMicros = new LinkedHashMap<>();

    void compare(Export export, Source capture) {
        ExportTime time = ExportTime.of(export);
        IpAddress address = export.sender().address();
        if (time == null || address == null || export.receivedMicros() == 0) {
            return;
        }
        long offsetMicros = time.micros() - export.receivedMicros();
        if (Math.abs(offsetMicros) > ExportTime.TOLERANCE_MICROS && offsetsMicros.size() < MAX_EXPORTERS) {
            offsetsMicros.merge(
                    new CapturedExporter(capture, address),
                    offsetMicros,
                    (one, other) -> Math.abs(one) >= Math.abs(other) ? one : other);
        }
    }

    /**
     * Reports each difference as a hint. A note would not do, since it is stored in clear and the text has an address.
     */
    void addHints() {
        offsetsMicros.forEach((exporter, micros) -> exporter.capture()
                .hint("the clock of exporter " + exporter.address() + " is " + inWords(Math.abs(micros))
                        + (micros > 0 ? " ahead of" : " behind")
                        + " the capture's; its flows have the exporter's times"));
        offsetsMicros.clear();
    }

    /** Formats a duration to the nearest minute, so that the files of one capture give the same hint. */
    private static String inWords(long micros) {
        Duration time = Duration.ofMinutes(Math.round(micros / 60e6));
        return (part(time.toDays(), "d") + part(time.toHoursPart(), "h") + part(time.toMinutesPart(), "min")).strip();
    }

    private static String part(long count, String unit) {
        return count == 0 ? "" : String.format(Locale.ROOT, "%,d %s ", count, unit);
    }
}
