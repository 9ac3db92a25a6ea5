package dev.tracevault.ingest.input;

import dev.tracevault.filesystem.BulkInputStream;
import dev.tracevault.filesystem.RandomInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Copies one archive's files into scratch space, and holds them together to the limits of one compressed input. */
final class Unpacking {
    private static final int MAX_ENTRIES = 100_000;
    private static final int MAX_NAME_LENGTH = 512;
    private static final Pattern ROOT = Pattern.compile("^[./]*/");
    private static final Pattern HIDDEN = Pattern.compile("(^|/)\\.[^./]");

    /** Tools that leave dates out write 1970, or 1980 in a zip. A log's year must not be inferred from those. */
    private static final Instant EARLIEST_DATE = Instant.parse("1981-01-01T00:00:00Z");

    private final Input archive;
    private final Scratch scratch;
    private final BiConsumer<String, String> problems;
    private final Expansion expansion = new Expansion(InputStream.nullInputStream(), Unpacking::refusal);
    private final List<Input> members = new ArrayList<>();
    private final byte[] buffer = new byte[64 << 10];
    private int entries;
    private long contentBytes;
    private boolean hasSeenFile;

    Unpacking(Input archive, Scratch scratch, BiConsumer<String, String> problems) {
        this.archive = archive;
        this.scratch = scratch;
        this.problems = problems;
    }

    static OversizeException refusal(String fault) {
        return new OversizeException("the archive " + fault + "; if you trust it, unpack it first");
    }

    List<Input> members() {
        return members;
    }

    boolean hasSeenFile() {
        return hasSeenFile;
    }

    /** Is told how many more of the archive's own bytes were read. */
    void countStored(long bytes) {
        expansion.took((int) bytes);
    }

    /** Is told of each entry, whether or not it is a file. */
    void countEntry() {
        if (++entries > MAX_ENTRIES) {
            throw refusal("has more than " + MAX_ENTRIES + " entries");
        }
        expansion.countOutput(buffer, 0, 0);
    }

    /** Copies an archive that is a pipe, so that it can be read in any order. */
    RandomInput copyOf(InputStream pipe) throws IOException {
        long start = scratch.size();
        new Copying(pipe).transferTo(OutputStream.nullOutputStream());
        return scratch.since(start);
    }

    /** Adds a file, unless it is hidden. If reading fails, the bytes before the failure are still added. */
    void add(String path, Instant modified, InputStream file) throws IOException {
        boolean isHidden = isHidden(path);
        hasSeenFile |= !isHidden;
        long start = scratch.size();
        Copying copying = new Copying(file);
        try {
            if (isHidden) {
                countContent(file);
                return;
            }
            // The members are decompressed here too, or two layers could multiply their ratios.
            try (InputStream plain = PlainStream.of(copying)) {
                countContent(plain);
            } catch (IOException e) {
                // The decoder reports damaged compression. A failure of the archive is thrown again below.
            }
            countContent(copying);
        } catch (IOException e) {
            if (scratch.size() > start) {
                addSince(start, path, modified);
            }
            throw e;
        }
        addSince(start, path, modified);
    }

    /** Reports a file that cannot be read. If it was the last to be added, it is taken back. */
    void refuse(String path, String problem, boolean wasAdded) {
        if (wasAdded) {
            members.remove(members.size() - 1);
        }
        if (!isHidden(path)) {
            hasSeenFile = true;
            problems.accept(archive.name() + suffixFor(path), problem);
        }
    }

    private void addSince(long start, String path, Instant modified) throws IOException {
        RandomInput bytes = scratch.since(start);
        members.add(FileInput.member(
                archive.name() + suffixFor(path),
                archive.fullName() + suffixFor(path),
                modified.isBefore(EARLIEST_DATE) ? archive.modified().orElse(null) : modified,
                bytes));
    }

    private void countContent(InputStream content) throws IOException {
        for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
            expansion.countOutput(buffer, 0, count);
            contentBytes += count;
            if (contentBytes > archive.maxContentBytes()) {
                throw OversizeException.ofUpload(archive.maxContentBytes());
            }
        }
    }

    private static boolean isHidden(String path) {
        return HIDDEN.matcher(path).find();
    }

    private static String suffixFor(String path) {
        String name = ROOT.matcher(path).replaceFirst("");
        return Archives.SEPARATOR + name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH));
    }

    /** Appends what is read through it to the scratch space. Once it has failed, it keeps failing. */
    private final class Copying extends BulkInputStream {
        private final InputStream file;
        private @Nullable IOException failure;

        Copying(InputStream file) {
            this.file = file;
        }

        @Override
        protected int readSome(byte[] into, int offset, int length) throws IOException {
            if (failure != null) {
                throw failure;
            }
            try {
                int count = file.read(into, offset, length);
                if (count > 0) {
                    scratch.append(into, offset, count);
                }
                return count;
            } catch (IOException e) {
                failure = e;
                throw e;
            }
        }
    }
}
