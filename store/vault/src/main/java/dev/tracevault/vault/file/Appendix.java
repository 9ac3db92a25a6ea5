package dev.tracevault.vault.file;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.FileErrors;
import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the index and the summaries that a data file holds between its last stripe and ORC's tail, where other readers
 * do not look. Being part of the file, they can never be stale, and they go wherever its rows go. See
 * docs/internals/formats.md. Not thread-safe.
 */
public final class Appendix implements AutoCloseable {
    static final int FORMAT = 1;

    /** An encrypted part of a section. The meaning of {@code label} is the section's own. */
    public record Page(SectionKey key, long label, Extent extent) implements Serializable {}

    private final DataFile file;
    private final Path path;
    private final RandomInput input;
    private final VaultKeys keys;
    private final Map<String, SecretKey> keysBySalt = new HashMap<>();
    private @Nullable JsonObject sections;

    public Appendix(DataFile file, Path path, RandomInput input, VaultKeys keys) {
        this.file = file;
        this.path = path;
        this.input = input;
        this.keys = keys;
    }

    /** The names of the sections. */
    public List<String> names() {
        return sections().fieldNames();
    }

    /** A section's pages; empty if the file has no such section, or the user is not meant to have one of its keys. */
    public Optional<List<Page>> pagesOf(String name) {
        if (!sections().has(name)) {
            return Optional.empty();
        }
        JsonObject section = sections().object(name);
        SectionKey key = SectionKey.fromJson(section);
        if (key.isWithheld(keys)) {
            return Optional.empty();
        }
        ByteBuffer head = read(new Page(key, 0, Extent.fromJson(section.object("head"))));
        List<Page> pages = new ArrayList<>();
        for (int left = head.getInt(); left > 0; left--) {
            pages.add(new Page(key, head.getLong(), Extent.readFrom(head)));
        }
        return Optional.of(pages);
    }

    public ByteBuffer read(Page page) {
        SecretKey key =
                keysBySalt.computeIfAbsent(page.key().salt(), salt -> page.key().derive(keys));
        return ByteBuffer.wrap(key.decrypt(read(page.extent()), "")
                .orElseThrow(() -> new TracevaultException(
                        "cannot read " + path + ": the vault's keys do not decrypt its index")));
    }

    @Override
    public void close() {
        try {
            input.close();
        } catch (IOException e) {
            throw FileErrors.cannot("close", path, e);
        }
    }

    private JsonObject sections() {
        if (sections == null) {
            sections = JsonObject.parse(read(requireNonNull(file.appendix())), "the index of " + path, FORMAT)
                    .object("sections");
        }
        return sections;
    }

    private byte[] read(Extent extent) {
        try {
            return extent.read(input);
        } catch (IOException | TracevaultException e) {
            throw FileReader.unreadable(path, e);
        }
    }
}
