package dev.tracevault.ingest.distributed;

import dev.tracevault.model.Source;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.vault.file.DataFile;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a task returns: the files that it staged, its counts for each source id, and its decoder's state. */
record TaskResult(List<DataFile> files, Map<Long, Source.Account> accounts, List<SavedState> state)
        implements Serializable {
    static HashMap<Long, Source.Account> accountsOf(List<Source> sources) {
        return sources.stream()
                .collect(Collectors.toMap(Source::id, Source::account, (first, second) -> first, HashMap::new));
    }
}
