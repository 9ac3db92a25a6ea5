package dev.tracevault.vault.file;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.FileErrors;
import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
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

    /** A section's pages, in the order of their labels. A search reads few of them, so each is decoded when it is asked for. */
    public static final class Pages extends AbstractList<Page> {
        private static final int PAGE_BYTES = Long.BYTES + Extent.BYTES;

        private final SectionKey key;
        private final ByteBuffer head;

        private Pages(SectionKey key, ByteBuffer head) {
            this.key = key;
            this.head = head;
        }

        @Override
        public int size() {
            return head.getInt(0);
        }

        @Override
        public Page get(int number) {
            int at = Integer.BYTES + Objects.checkIndex(number, size()) * PAGE_BYTES;
            return new Page(key, label(number), Extent.readFrom(head.slice(at + Long.BYTES, Extent.BYTES)));
        }

        public long label(int number) {
            return head.getLong(Integer.BYTES + number * PAGE_BYTES);
        }

        /** The number of the last page whose label is at most this, or -1. */
        public int lastLabelledUpTo(long label) {
            int low = -1;
            int high = size();
            while (high - low > 1) {
                int middle = (low + high) / 2;
                if (label(middle) <= label) {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }

    private final DataFile file;
    private final Path path;
    private final RandomInput input;
    private final VaultKeys keys;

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
    public Optional<Pages> pagesOf(String name) {
        if (!sections().has(name)) {
            return Optional.empty();
        }
        JsonObject section = sections().object(name);
        SectionKey key = SectionKey.fromJson(section);
        if (key.isWithheld(keys)) {
            return Optional.empty();
        }
        ByteBuffer head = read(new Page(key, 0, Extent.fromJson(section.object("head"))));
        return Optional.of(new Pages(key, head));
    }

    public ByteBuffer read(Page page) {
        return ByteBuffer.wrap(page.key()
                .derive(keys)
                .decrypt(read(page.extent()), "")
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
