package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.vault.file.DataFile;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A damaged or missing file whose rows the vault lacks, and has not given up.
 *
 * @param version the latest commit that first added any of its rows
 * @param setAsideVersion the commit that set it aside
 */
public record SetAsideFile(DataFile file, long version, long setAsideVersion) {
    /** Parses a checkpoint's field {@code setAside}. The keys are paths. */
    static Map<String, SetAsideFile> allIn(JsonObject checkpoint) {
        Map<String, SetAsideFile> all = new LinkedHashMap<>();
        if (checkpoint.has("setAside")) {
            for (JsonObject json : checkpoint.objects("setAside")) {
                DataFile file = DataFile.fromJson(json);
                all.put(file.path(), new SetAsideFile(file, json.number("version"), json.number("setAsideVersion")));
            }
        }
        return all;
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = file.toJson();
        json.put("version", version);
        json.put("setAsideVersion", setAsideVersion);
        return json;
    }
}
