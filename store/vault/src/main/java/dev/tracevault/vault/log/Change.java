package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.vault.file.DataFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one commit changes.
 *
 * @param tables the users' tables that it creates or loads, with their new columns
 * @param marks the progress markers that it sets, by name
 * @param rewritten for each added file that holds rows of removed files, the version of the latest commit that first
 *     added any of those rows
 * @param overlaps by path, the files of flows that it has checked for duplicates
 * @param changed where it expires or corrects rows
 * @param setAsidePaths the files that it sets aside. They stay so until a later commit adds or removes them
 * @param lost the lost commits that it records, or records anew
 */
public record Change(
        List<DataFile> added,
        List<String> removedPaths,
        List<Table> tables,
        Map<String, Long> marks,
        Map<String, Long> rewritten,
        Map<String, OverlapState> overlaps,
        List<ChangedRange> changed,
        List<String> setAsidePaths,
        List<LostCommit> lost) {
    public static final Change NONE =
            new Change(List.of(), List.of(), List.of(), Map.of(), Map.of(), Map.of(), List.of(), List.of(), List.of());

    public Change {
        tables = List.copyOf(tables);
    }

    /** This change together with an update of derived data. */
    public Change withDerived(Map<String, OverlapState> states, List<DataFile> derived, List<DataFile> unused) {
        return new Change(
                Stream.concat(added.stream(), derived.stream()).toList(),
                Stream.concat(removedPaths.stream(), unused.stream().map(DataFile::path))
                        .toList(),
                tables,
                marks,
                rewritten,
                states,
                changed,
                setAsidePaths,
                lost);
    }

    /** This change, with one of its added files replaced by copies. */
    public Change withCopies(DataFile file, List<DataFile> copies) {
        Map<String, Long> versions = new TreeMap<>(rewritten);
        Optional.ofNullable(versions.remove(file.path()))
                .ifPresent(version -> copies.forEach(copy -> versions.put(copy.path(), version)));
        return new Change(
                added.stream()
                        .flatMap(one -> one.equals(file) ? copies.stream() : Stream.of(one))
                        .toList(),
                removedPaths,
                tables,
                marks,
                versions,
                overlaps,
                changed,
                setAsidePaths,
                lost);
    }

    static Change fromJson(JsonObject entry) {
        return new Change(
                entry.objects("added").stream().map(DataFile::fromJson).toList(),
                entry.has("removed") ? entry.texts("removed") : List.of(),
                entry.has("tables")
                        ? entry.objects("tables").stream()
                                .map(Change::tableFrom)
                                .toList()
                        : List.of(),
                numbersIn(entry, "marks"),
                numbersIn(entry, "rewritten"),
                OverlapState.allIn(entry),
                entry.has("changed")
                        ? entry.objects("changed").stream()
                                .map(ChangedRange::fromJson)
                                .toList()
                        : List.of(),
                entry.has("setAside") ? entry.texts("setAside") : List.of(),
                LostCommit.allIn(entry));
    }

    static Map<String, Long> numbersIn(JsonObject json, String field) {
        return json.has(field)
                ? json.object(field).fieldNames().stream()
                        .collect(Collectors.toMap(name -> name, json.object(field)::number))
                : Map.of();
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("added", added.stream().map(DataFile::toJson).toList());
        if (!removedPaths.isEmpty()) {
            json.put("removed", removedPaths);
        }
        if (!tables.isEmpty()) {
            json.put("tables", tables.stream().map(Change::jsonOf).toList());
        }
        if (!marks.isEmpty()) {
            json.put("marks", marks);
        }
        if (!rewritten.isEmpty()) {
            json.put("rewritten", rewritten);
        }
        if (!overlaps.isEmpty()) {
            json.put("overlaps", OverlapState.toJson(overlaps));
        }
        if (!changed.isEmpty()) {
            json.put("changed", changed.stream().map(ChangedRange::toJson).toList());
        }
        if (!setAsidePaths.isEmpty()) {
            json.put("setAside", setAsidePaths);
        }
        if (!lost.isEmpty()) {
            json.put("lost", lost.stream().map(LostCommit::toJson).toList());
        }
        return json;
    }

    static Table tableFrom(JsonObject json) {
        Map<String, ColumnType> types = new LinkedHashMap<>();
        json.objects("columns")
                .forEach(column -> types.put(column.text("name"), column.parsed("type", ColumnType::valueOf)));
        return json.parsed(
                "name",
                name -> json.flag("timed")
                        ? ReferenceTables.defineTimed(name, types)
                        : ReferenceTables.define(name, types));
    }

    static Map<String, Object> jsonOf(Table table) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", table.name());
        if (!table.isReference()) {
            json.put("timed", true);
        }
        json.put(
                "columns",
                ReferenceTables.ownColumns(table).stream()
                        .map(column -> new TreeMap<>(Map.of(
                                "name", column.name(), "type", column.type().name())))
                        .toList());
        return json;
    }
}
