package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Signer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One commit.
 *
 * @param previousDigest SHA-256 of the entry before it; empty in the first, and if that one was lost
 * @param manifestDigest SHA-256 of {@code vault.json}
 */
record LogEntry(long version, Instant time, String previousDigest, String manifestDigest, Change change) {
    static final int FORMAT = 2;

    /** Whether the content is an entry of this version that the vault has signed. */
    static boolean isSigned(byte[] content, Signer signer, Path file, long version) {
        return parseSigned(content, signer, file, version).isPresent();
    }

    /** Empty unless the content {@linkplain #isSigned is signed}. */
    static Optional<LogEntry> parseSigned(byte[] content, Signer signer, Path file, long version) {
        return Optional.of(content)
                .filter(signer::hasSigned)
                .map(signed -> jsonOf(signed, file))
                .filter(json -> json.has("previousDigest") && json.number("version") == version)
                .map(json -> fromJson(json, version));
    }

    static LogEntry parse(byte[] content, Path file, long expectedVersion) {
        return fromJson(jsonOf(content, file), expectedVersion);
    }

    private static JsonObject jsonOf(byte[] content, Path file) {
        return JsonObject.parse(content, "the log entry " + file, FORMAT);
    }

    private static LogEntry fromJson(JsonObject json, long expectedVersion) {
        if (json.number("version") != expectedVersion) {
            throw json.invalid("version");
        }
        return new LogEntry(
                expectedVersion,
                Instant.ofEpochMilli(json.number("timeMillis")),
                json.text("previousDigest"),
                json.text("manifestDigest"),
                Change.fromJson(json));
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("version", version);
        json.put("timeMillis", time.toEpochMilli());
        json.put("previousDigest", previousDigest);
        json.put("manifestDigest", manifestDigest);
        json.putAll(change.toJson());
        return json;
    }
}
