package dev.tracevault.vault.index;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Picks the files whose indexes do not rule out a scan's filters. */
public final class IndexSearch {
    private final Filter filter;
    private final boolean swapsEnds;
    private final IdentityHashMap<Filter.OfText, FileIndex.Keys> keysByTest = new IdentityHashMap<>();

    /** {@code isMasked} columns are left to the scan, which tests their masks and not the values in the index. */
    public IndexSearch(Table table, Scan scan, Predicate<Column> isMasked) {
        this.filter = scan.filter().and(scan.conditions());
        this.swapsEnds = scan.shape() == Shape.TRAFFIC;
        filter.mayMatchText(test -> {
            if (!isMasked.test(test.column())) {
                FileIndex.Keys.of(table, test).ifPresent(keys -> keysByTest.put(test, keys));
            }
            return true;
        });
    }

    /** Whether an index could rule out any file for these filters. */
    public boolean canRuleOut() {
        return !filter.mayMatchText(test -> !keysByTest.containsKey(test));
    }

    public List<DataFile> select(Stripes vault, List<DataFile> files) {
        return canRuleOut()
                ? files.parallelStream().filter(file -> mayMatch(vault, file)).toList()
                : files;
    }

    private boolean mayMatch(Stripes vault, DataFile file) {
        if (file.appendix() == null) {
            return true;
        }
        try (Appendix appendix = vault.openAppendix(file)) {
            FileIndex index = new FileIndex(appendix);
            return filter.mayMatchText(test -> {
                FileIndex.Keys keys = keysByTest.get(test);
                return keys == null || columnsBehind(test.column()).anyMatch(column -> index.mayHold(column, keys));
            });
        } catch (StaleSnapshotException replaced) {
            // The scan may still be able to read the file's copy.
            return true;
        }
    }

    /** In traffic, the reverse half of a two-way record has its source in the stored destination. */
    private Stream<String> columnsBehind(Column column) {
        Set<String> ends = Set.of(Flows.SRC_IP.name(), Flows.DST_IP.name());
        return swapsEnds && ends.contains(column.name()) ? ends.stream() : Stream.of(column.name());
    }
}
