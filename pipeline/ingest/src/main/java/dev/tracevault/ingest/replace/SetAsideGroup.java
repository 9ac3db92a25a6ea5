package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.replace.LostRows.Extent;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Set-aside files of one table of events that overlap in time, so that a row cannot be traced to one of them. */
record SetAsideGroup(Snapshot snapshot, List<DataFile> files) {
    static List<SetAsideGroup> allIn(Snapshot snapshot) {
        List<SetAsideGroup> groups = new ArrayList<>();
        snapshot.setAside().stream()
                .filter(file -> snapshot.tableOf(file)
                        .filter(table -> table.kind() == TableKind.EVENTS)
                        .isPresent())
                .sorted(Comparator.comparing(DataFile::table).thenComparingLong(DataFile::minTsMicros))
                .forEachOrdered(file -> {
                    SetAsideGroup last = groups.isEmpty() ? null : groups.get(groups.size() - 1);
                    if (last != null
                            && last.table().name().equals(file.table())
                            && last.starts().overlaps(file.starts())) {
                        last.files.add(file);
                    } else {
                        groups.add(new SetAsideGroup(snapshot, new ArrayList<>(List.of(file))));
                    }
                });
        return groups;
    }

    Table table() {
        return snapshot.tableOf(files.get(0)).orElseThrow();
    }

    Bounds starts() {
        return files.stream().map(DataFile::starts).reduce(Bounds.NONE, Bounds::with);
    }

    long missingRows() {
        return files.stream().mapToLong(snapshot::missingRows).sum();
    }

    /** The commit that set the first of the files aside. */
    long setAsideVersion() {
        return files.stream()
                .mapToLong(file -> snapshot.setAside(file).orElseThrow().setAsideVersion())
                .min()
                .orElseThrow();
    }

    /** Returns the files that have exactly these rows, by the log's counts and times: all of them, one, or none. */
    List<DataFile> filesWith(Extent found) {
        Extent all = files.stream().map(Extent::of).reduce(Extent.NONE, Extent::plus);
        boolean isRest = missingRows() < all.rows() && found.rows() == missingRows();
        if (found.equals(all) || isRest) {
            return files;
        }
        return files.stream()
                .filter(file -> Extent.of(file).equals(found))
                .limit(1)
                .toList();
    }

    /** Says what some groups of one table lack. */
    static String describe(List<SetAsideGroup> groups) {
        return DataFile.describe(
                groups.get(0).table().name(),
                groups.stream().mapToLong(SetAsideGroup::missingRows).sum(),
                groups.stream()
                        .flatMap(group -> group.files.stream())
                        .map(DataFile::span)
                        .reduce(Bounds.NONE, Bounds::with));
    }
}
