package dev.tracevault.ingest.format;

import dev.tracevault.ingest.input.Input;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The formats that {@code ingest} reads. */
public final class InputFormats {
    /** An input has the first of these that recognises it. Flow exports come first, as they may ask for captures too. */
    private static final List<InputFormat> ALL = List.of(
            new FlowExportFormat(), new TrafficFormat(), new NfdumpFormat(), new DocumentFormat(), new LogFileFormat());

    private InputFormats() {}

    public static Optional<Recognised> recognise(Input input, DecodingOptions options) throws IOException {
        for (InputFormat format : ALL) {
            Optional<Recognised> recognised = format.recognise(input, options);
            if (recognised.isPresent()) {
                return recognised;
            }
        }
        return Optional.empty();
    }
}
