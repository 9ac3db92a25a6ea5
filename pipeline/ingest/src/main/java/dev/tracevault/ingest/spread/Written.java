package dev.tracevault.ingest.spread;

import dev.tracevault.model.Source;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.vault.file.DataFile;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a task staged, and what it counted of each source, by its id, and what it learned of exporters. */
record Written(List<DataFile> files, Map<Long, Source.Account> accounts, List<SavedState> state)
        implements Serializable {
    static HashMap<Long, Source.Account> accountsOf(List<Source> sources) {
        return sources.stream()
                .collect(Collectors.toMap(Source::id, Source::account, (first, second) -> first, HashMap::new));
    }
}
