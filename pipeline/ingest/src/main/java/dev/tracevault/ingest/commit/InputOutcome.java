package dev.tracevault.ingest.commit;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Sources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What became of an input, and what the table of sources is to record of it. The source's counts are final only
 * once every decoder has finished.
 */
public record InputOutcome(
        String name,
        InputReport.Status status,
        Source source,
        KnownSource identity,
        List<String> hints,
        List<String> refusals) {
    public boolean addsSource() {
        return status == InputReport.Status.NEW || status == InputReport.Status.GROWN;
    }

    void writeRow(RowWriter row, Instant now) {
        row.begin(source.firstMicros(), source.id());
        row.setLong(Sources.END_TS, source.lastMicros());
        row.setLong(Sources.INGESTED_AT, now.toEpochMilli() * 1000);
        row.setText(Sources.NAME, identity.name());
        row.setText(Sources.KIND, identity.kind());
        row.setLong(Sources.SIZE, identity.totalBytes());
        row.setLong(Sources.START_OFFSET, source.startOffset());
        row.setLong(Sources.END_OFFSET, source.endOffset());
        row.setText(Sources.FINGERPRINT, identity.fingerprintText());
        row.setLong(Sources.RECORDS, source.records());
        row.setLong(Sources.SKIPPED, source.skipped());
        row.setText(Sources.NOTES, notesAsJson());
        row.setText(Sources.DAMAGE, source.damage());
        row.setText(Sources.ZONE, source.zone());
        row.end();
    }

    InputReport report() {
        List<String> problems = new ArrayList<>(refusals);
        if (source.damage() != null) {
            problems.add(source.damage());
        }
        if (source.skipped() > 0) {
            problems.add(source.skipped() + " of its " + source.records() + " records could not be decoded");
        }
        long bytes = Math.max(0, identity.totalBytes() - (addsSource() ? source.startOffset() : 0));
        return new InputReport(
                name,
                status,
                identity.kind(),
                bytes,
                source.records(),
                source.notes(),
                problems,
                Stream.concat(hints.stream(), source.hints().stream()).toList());
    }

    private String notesAsJson() {
        try {
            return JSON.std.asString(source.notes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
