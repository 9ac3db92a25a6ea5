package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.ingest.format.LocalMachine;
import dev.tracevault.ingest.format.LocalTimes;
import java.time.DateTimeException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code ingest} that give the year and zone of times that lack them. */
public final class LocalTimeOptions {
    @Option(names = "--year", paramLabel = "YEAR", description = "The year of a log's first line (default: inferred).")
    private @Nullable Integer year;

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description =
                    "The zone of times that name none, such as Europe/Oslo or +02:00 (default: what a log shows, this machine's for its own logs, or UTC).")
    private @Nullable String zone;

    public LocalTimes value() {
        if (year != null && (year < 1970 || year > 9998)) {
            throw new UsageException("--year must be from 1970 to 9998, not " + year);
        }
        try {
            return new LocalTimes(year, zone == null ? null : ZoneId.of(zone), new LocalMachine.Actual());
        } catch (DateTimeException e) {
            throw new UsageException(
                    "--zone must be a name such as Europe/Oslo or an offset such as +02:00, not '" + zone + "'");
        }
    }
}
