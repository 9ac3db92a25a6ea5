package dev.tracevault.ingest.format;

import dev.tracevault.logs.LogFormats;
import dev.tracevault.model.Source;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * Notices a log that repeats the lines of an earlier one without repeating its bytes, as a second export of a journal
 * does. The sign is a line at the very microsecond at which the earlier log began or ended.
 */
public final class LogOverlaps implements Serializable {
    private static final long serialVersionUID = 1;

    private final HashMap<Long, String> nameByEdgeMicros = new HashMap<>();

    public void recall(LogFormats formats, Vault vault, List<DataFile> sourceFiles) {
        vault.forEachRow(sourceFiles, List.of(Table.TS, Sources.END_TS, Sources.KIND, Sources.NAME), row -> {
            if (formats.hasKind(Objects.requireNonNull(row.getText(Sources.KIND)))) {
                String name = Objects.requireNonNull(row.getText(Sources.NAME));
                nameByEdgeMicros.put(row.getLong(Table.TS), name);
                nameByEdgeMicros.put(row.getLong(Sources.END_TS), name);
            }
        });
    }

    /** Returns an observer that must be given the time of each of the source's lines. */
    public LongConsumer watching(Source source) {
        if (nameByEdgeMicros.isEmpty() || source.startOffset() > 0) {
            return micros -> {};
        }
        return micros -> {
            // A time in whole milliseconds could be equal by chance.
            String name = micros % 1000 == 0 ? null : nameByEdgeMicros.get(micros);
            if (name != null) {
                source.hint("a log seems to repeat lines of the source " + name
                        + ", and attempts in both now count twice; journalctl --cursor-file exports only what is new");
            }
        };
    }
}
