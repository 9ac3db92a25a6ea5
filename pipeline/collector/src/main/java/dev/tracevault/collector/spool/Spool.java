package dev.tracevault.collector.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.seal.internal.SealedLog;
import dev.tracevault.seal.internal.SealingKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder of encrypted segments that wait to be committed, and of the decoders' state after the last one that was. One
 * thread writes segments, and another reads and removes them.
 */
public final class Spool implements Closeable {
    /** The spool's folder in a local vault, unless the user chooses another. */
    public static final String DEFAULT_FOLDER = "_spool";

    /** With a spool's id, this names the marker that records its last committed roll. */
    public static final String MARK = "spool:";

    private static final String ID_FILE = "id";
    private static final Pattern STATE_NAME = Pattern.compile("(\\d{10})\\.state");

    private static final long RESERVE_BYTES = 32 << 20;

    /** The room that a small commit needs, mostly for the state that is saved with it. */
    private static final long SMALL_COMMIT_BYTES = 8 << 20;

    /** What is left free, so that a commit has room even when the spool shares the vault's disk. */
    public enum Reserve {
        /** Enough room for any commit. */
        WHOLE,
        /** Enough room for most commits. */
        FOR_A_COMMIT,
        NONE
    }

    private final Path folder;
    private final String id;
    private final SealingKey key;
    private final KeyRing keys;
    private final Consumer<String> warnings;
    private final FileChannel lock;
    private final BlockingDeque<SpoolSegment> waiting = new LinkedBlockingDeque<>();
    private long nextNumber;
    private long syncedBytes;
    private @Nullable SpoolSegment current;
    private SealedLog.@Nullable Writer writer;

    /** Segments that a crash left behind are first in line. */
    public Spool(Path folder, VaultKeys vaultKeys, Consumer<String> warnings) throws IOException {
        this.folder = folder;
        this.key = SealingKey.ofVault(vaultKeys);
        this.keys = KeyRing.ofVault(vaultKeys);
        this.warnings = warnings;
        DurableFiles.createFolders(List.of(folder), DurableFiles.PRIVATE_FOLDER);
        this.lock = lock(folder);
        Path idFile = folder.resolve(ID_FILE);
        if (!Files.exists(idFile)) {
            DurableFiles.replace(
                    idFile,
                    folder.resolve("id.tmp"),
                    UUID.randomUUID().toString().getBytes(UTF_8));
        }
        this.id = Files.readString(idFile);
        for (Matcher name : names(SpoolSegment.NAME)) {
            SpoolSegment left = new SpoolSegment(folder, Long.parseLong(name.group(1)), Long.parseLong(name.group(2)));
            left.grow(Files.size(left.file()), true);
            waiting.add(left);
        }
        nextNumber = 1
                + LongStream.concat(waiting.stream().mapToLong(SpoolSegment::number), stateNumbers())
                        .max()
                        .orElse(0);
    }

    public Path folder() {
        return folder;
    }

    /** The {@link #id} of the spool in a folder. It is empty if no collector has used the folder. */
    public static Optional<String> idIn(Path folder) {
        return DurableFiles.readIfPresent(folder.resolve(ID_FILE)).map(id -> new String(id, UTF_8));
    }

    /** Tells this spool from the vault's other spools. */
    public String id() {
        return id;
    }

    /** Returns the segments that wait to be committed, oldest first. The last may still be growing. */
    public List<SpoolSegment> waiting() {
        return List.copyOf(waiting);
    }

    /** Whether no segment holds a record. */
    public boolean isEmpty() {
        return (writer == null || writer.size() == 0)
                && waiting.stream().allMatch(segment -> segment.readableBytes() == 0);
    }

    /** Does nothing if one is open. */
    public void beginSegment() throws IOException {
        if (current == null || writer == null) {
            SpoolSegment next = new SpoolSegment(folder, nextNumber, System.currentTimeMillis());
            writer = new SealedLog.Writer(next.file(), key);
            current = next;
            syncedBytes = writer.size();
            nextNumber++;
            waiting.add(next);
            DurableFiles.syncFolder(folder);
        }
    }

    /** Writes and syncs what the inbox holds, into the current segment or a new one. */
    public void drain(Inbox inbox) throws IOException {
        drain(inbox, Reserve.WHOLE);
    }

    public void drain(Inbox inbox, Reserve reserve) throws IOException {
        beginSegment();
        SealedLog.Writer out = requireNonNull(writer);
        try {
            for (byte[] block : inbox.peekAll()) {
                requireRoom(reserve, out.size() + block.length);
                out.append(block);
                inbox.remove();
            }
        } finally {
            if (out.size() > syncedBytes) {
                out.sync();
                syncedBytes = out.size();
                requireNonNull(current).grow(out.size(), false);
            }
        }
    }

    public void endSegment() throws IOException {
        if (current != null && writer != null) {
            try (SealedLog.Writer ending = writer) {
                current.grow(ending.size(), true);
                ending.sync();
            } finally {
                current = null;
                writer = null;
            }
        }
    }

    /** Gives each record, waiting for more until the segment ends. */
    public void read(SpoolSegment segment, Consumer<SpoolRecord> action) throws IOException, InterruptedException {
        try (Blocks blocks = blocksOf(segment)) {
            for (byte[] block = blocks.next(); block != null; block = blocks.next()) {
                RecordCodec.readAll(block, action);
            }
        }
    }

    public Blocks blocksOf(SpoolSegment segment) throws IOException {
        return new Blocks(segment);
    }

    /** A segment's blocks, in order. */
    public final class Blocks implements Closeable {
        private final SpoolSegment segment;
        private final SealedLog.Reader reader;
        private long size;

        private Blocks(SpoolSegment segment) throws IOException {
            this.segment = segment;
            this.reader = new SealedLog.Reader(segment.file(), keys);
        }

        /** Returns null at the end. A block that a crash cut short is ignored, as it was never synced. */
        public byte @Nullable [] next() throws IOException, InterruptedException {
            try {
                while (true) {
                    byte[] block = reader.next(size);
                    long before = size;
                    if (block != null || (size = segment.awaitMoreThan(size)) == before) {
                        return block;
                    }
                }
            } catch (SealDamageException e) {
                Path kept = Path.of(segment.file() + ".damaged");
                Files.copy(segment.file(), kept, StandardCopyOption.REPLACE_EXISTING);
                warnings.accept("the last " + (size - reader.position())
                        + " bytes of a spool file cannot be read, as after a power cut; a copy is kept as " + kept);
                return null;
            }
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }

    /** Saves the state that holds once the segment is committed. Call it before that commit. */
    public void saveState(SpoolSegment segment, Stream<SpoolRecord> state) throws IOException {
        write(segment.stateFile(), state);
    }

    /** Keeps records that cannot be decoded, in a file that outlives their segment. Call it before that is committed. */
    public void setAside(SpoolSegment segment, Stream<SpoolRecord> records, String why) throws IOException {
        Path kept = Path.of(segment.file() + ".aside");
        write(kept, records);
        warnings.accept("what broke a decoder (" + why + ") is set aside, encrypted, in " + kept);
    }

    private void write(Path file, Stream<SpoolRecord> records) throws IOException {
        Inbox blocks = new Inbox(Long.MAX_VALUE);
        records.forEachOrdered(blocks::offer);
        try (SealedLog.Writer out = new SealedLog.Writer(file, key)) {
            for (byte[] block : blocks.peekAll()) {
                out.append(block);
            }
            out.sync();
        }
        DurableFiles.syncFolder(folder);
    }

    /** Gives the state that was saved for the last segment before those that wait. */
    public void readState(Consumer<SpoolRecord> action) throws IOException {
        long firstWaiting =
                waiting.stream().mapToLong(SpoolSegment::number).findFirst().orElse(Long.MAX_VALUE);
        OptionalLong number =
                stateNumbers().filter(saved -> saved < firstWaiting).max();
        if (number.isPresent()) {
            Path file = new SpoolSegment(folder, number.getAsLong(), 0).stateFile();
            long size = Files.size(file);
            try (SealedLog.Reader reader = new SealedLog.Reader(file, keys)) {
                for (byte[] block = reader.next(size); block != null; block = reader.next(size)) {
                    RecordCodec.readAll(block, action);
                }
            } catch (SealDamageException e) {
                throw new TracevaultException(
                        file
                                + " is damaged; delete it to go on without the templates and open connections that it held",
                        e);
            }
        }
    }

    /** Removes the oldest segment, which is in the vault, and then the state from before it. */
    public void remove(SpoolSegment segment) throws IOException {
        Files.deleteIfExists(segment.file());
        DurableFiles.syncFolder(folder);
        waiting.remove(segment);
        for (long older :
                stateNumbers().filter(number -> number < segment.number()).toArray()) {
            Files.delete(new SpoolSegment(folder, older, 0).stateFile());
        }
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            endSegment();
        }
    }

    /** The oldest segment is the next to be committed, and takes no more room in the vault than it does here. */
    private void requireRoom(Reserve reserve, long currentBytes) throws IOException {
        long oldestBytes = requireNonNull(waiting.peek()).readableBytes();
        long needed =
                switch (reserve) {
                    case WHOLE -> RESERVE_BYTES + oldestBytes;
                    case FOR_A_COMMIT -> SMALL_COMMIT_BYTES + Math.max(oldestBytes, currentBytes) / 2;
                    case NONE -> 0;
                };
        if (Files.getFileStore(folder).getUsableSpace() < needed) {
            throw new IOException("the disk of " + folder + " is nearly full; the last " + (needed >> 20)
                    + " MiB are kept for committing");
        }
    }

    private LongStream stateNumbers() throws IOException {
        return names(STATE_NAME).stream().mapToLong(name -> Long.parseLong(name.group(1)));
    }

    List<Matcher> names(Pattern form) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted()
                    .map(file -> form.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .toList();
        }
    }

    private static FileChannel lock(Path folder) throws IOException {
        FileChannel channel =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw new TracevaultException("another collector is using " + folder + "; give each its own --spool");
        }
        return channel;
    }
}
