package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Checkpoints are signed copies of whole snapshots in {@code log/}. A reader starts from the newest, and reads only the
 * entries after it.
 */
final class Checkpoints {

    private static final int FORMAT = LogEntry.FORMAT;

    private Checkpoints() {}

    /** Returns empty if the checkpoint is damaged, or has just been deleted in favour of a newer one. */
    static Optional<Snapshot> read(Layout layout, Signer signer, long version, Consumer<LogFault> faults) {
        Path file = layout.checkpoint(version);
        Optional<byte[]> found = layout.store().readIfPresent(file);
        Optional<JsonObject> genuine = found.filter(signer::hasSigned)
                .map(content -> JsonObject.parse(content, "the checkpoint " + file, FORMAT))
                .filter(json -> json.has("entryDigest") && json.number("version") == version);
        if (found.isPresent() && genuine.isEmpty()) {
            faults.accept(LogFault.of(LogFault.Kind.CHECKPOINT, version, file, found));
        }
        return genuine.map(json -> parse(json, version));
    }

    private static Snapshot parse(JsonObject json, long version) {
        Map<String, Snapshot.CommittedFile> committed = new LinkedHashMap<>();
        json.objects("files")
                .forEach(one -> committed.put(
                        one.text("path"), new Snapshot.CommittedFile(DataFile.fromJson(one), one.number("version"))));
        return new Snapshot(
                new Snapshot.Head(
                        version,
                        Instant.ofEpochMilli(json.number("timeMillis")),
                        json.text("entryDigest"),
                        json.text("manifestDigest")),
                committed,
                json.objects("undeleted").stream().map(DataFile::fromJson).toList(),
                json.objects("tables").stream()
                        .map(Change::tableFrom)
                        .collect(
                                Collectors.toMap(Table::name, table -> table, (first, second) -> second, TreeMap::new)),
                Change.numbersIn(json, "marks"),
                OverlapState.allIn(json),
                ChangeHistory.in(json),
                SetAsideFile.allIn(json),
                LogDamage.NONE.recording(LostCommit.allIn(json)));
    }

    static Map<String, Object> toJson(Snapshot snapshot) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("version", snapshot.version());
        json.put("timeMillis", snapshot.head.time().toEpochMilli());
        json.put("entryDigest", snapshot.headDigest());
        json.put("manifestDigest", snapshot.manifestDigest());
        json.put(
                "files",
                snapshot.committed.values().stream()
                        .map(one -> {
                            Map<String, Object> file = one.file().toJson();
                            file.put("version", one.version());
                            return file;
                        })
                        .toList());
        json.put(
                "undeleted",
                snapshot.removedFiles().stream().map(DataFile::toJson).toList());
        json.put(
                "tables",
                snapshot.userTables.values().stream().map(Change::jsonOf).toList());
        json.put("marks", snapshot.marks);
        json.put("overlaps", OverlapState.toJson(snapshot.overlaps));
        json.put("changed", snapshot.history.toJson());
        json.put(
                "setAside",
                snapshot.setAside.values().stream().map(SetAsideFile::toJson).toList());
        json.put(
                "lost",
                snapshot.logDamage().lost().values().stream()
                        .map(LostCommit::toJson)
                        .toList());
        return json;
    }
}
