package dev.tracevault.http.api;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.query.internal.AuditTrail;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.seal.internal.SealedLog;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows of {@code audit} that wait for a commit, encrypted and synced, in numbered files of a local vault's folder {@code
 * _audit/N}. Each running server locks one such folder. A commit marks the last file that it holds, so no row is stored
 * twice, wherever a crash comes. Any thread may append, while one at a time commits.
 */
final class AuditJournal implements Closeable {
    private static final String SUFFIX = ".journal";
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    private final Vault vault;
    private final Path folder;
    private final String mark;
    private final FileChannel lock;
    private long lastFile;
    private SealedLog.@Nullable Writer writer;

    private AuditJournal(Vault vault, Path folder, FileChannel lock) throws IOException {
        this.vault = vault;
        this.folder = folder;
        this.mark = "audit:" + folder.getFileName();
        this.lock = lock;
        this.lastFile = numbersIn(folder, SUFFIX).stream()
                .reduce(vault.snapshot().mark(mark).orElse(0), Math::max);
    }

    /** Takes the first journal that no running server has. */
    static AuditJournal open(Vault vault) throws IOException {
        DurableFiles.createFolders(List.of(root(vault)));
        for (long number = 0; ; number++) {
            Optional<AuditJournal> journal = tryOpen(vault, number);
            if (journal.isPresent()) {
                return journal.get();
            }
        }
    }

    /** Commits what servers that were killed have left. */
    static void recover(Vault vault) throws IOException {
        for (long number : numbersIn(root(vault), "")) {
            try (AuditJournal abandoned = tryOpen(vault, number).orElse(null)) {
                if (abandoned != null) {
                    abandoned.commit(List.of());
                }
            }
        }
    }

    /** Once this returns, the entry outlasts a kill or a power cut. */
    synchronized void append(AuditTrail.Entry entry) throws IOException {
        if (writer == null) {
            writer = new SealedLog.Writer(file(lastFile + 1), SealingKey.ofVault(vault.keys()));
            lastFile++;
            DurableFiles.syncFolder(folder);
        }
        writer.append(entry.toBytes());
        writer.sync();
    }

    /** Makes one commit of all that has been appended, and of {@code others}. */
    void commit(List<AuditTrail.Entry> others) throws IOException {
        long last = endFile();
        List<Long> files = numbersIn(folder, SUFFIX).stream()
                .filter(number -> number <= last)
                .toList();
        if (files.isEmpty() && others.isEmpty()) {
            return;
        }
        try (Transaction transaction = vault.begin(null)) {
            Consumer<AuditTrail.Entry> rows = AuditTrail.writer(transaction);
            long committed = transaction.base().mark(mark).orElse(0);
            for (long number : files) {
                if (number > committed) {
                    read(file(number), rows);
                    transaction.mark(mark, number);
                }
            }
            others.forEach(rows);
            if (!transaction.commit()) {
                throw new IOException("another server has committed " + folder + ", in spite of its lock");
            }
        }
        files.forEach(number -> DurableFiles.delete(file(number)));
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            endFile();
        }
    }

    /** Later entries go to a new file. Returns the number of the last one before it. */
    private synchronized long endFile() throws IOException {
        SealedLog.Writer ending = writer;
        writer = null;
        if (ending != null) {
            ending.close();
        }
        return lastFile;
    }

    /** An entry that a crash cut short was never synced, so its request was not answered. */
    private void read(Path file, Consumer<AuditTrail.Entry> rows) throws IOException {
        long size = Files.size(file);
        try (SealedLog.Reader reader = new SealedLog.Reader(file, KeyRing.ofVault(vault.keys()))) {
            for (byte[] block = reader.next(size); block != null; block = reader.next(size)) {
                rows.accept(AuditTrail.Entry.fromBytes(block));
            }
        } catch (SealDamageException e) {
            Path kept = Files.copy(file, Path.of(file + ".damaged"), StandardCopyOption.REPLACE_EXISTING);
            rows.accept(AuditTrail.Entry.now(
                    "server", null, "gap", "Requests may be missing, as " + kept + " cannot be read to its end"));
        }
    }

    private Path file(long number) {
        return folder.resolve(number + SUFFIX);
    }

    private static Path root(Vault vault) {
        return vault.folder().resolve("_audit");
    }

    /** Empty if it belongs to a running server, or to another user. */
    private static Optional<AuditJournal> tryOpen(Vault vault, long number) throws IOException {
        Path folder = root(vault).resolve(Long.toString(number));
        DurableFiles.createFolders(List.of(folder), DurableFiles.PRIVATE_FOLDER);
        if (!Files.isWritable(folder)) {
            return Optional.empty();
        }
        FileChannel lock =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        AuditJournal journal = null;
        try {
            journal = lock.tryLock() == null ? null : new AuditJournal(vault, folder, lock);
            return Optional.ofNullable(journal);
        } catch (OverlappingFileLockException heldInThisProcess) {
            return Optional.empty();
        } finally {
            if (journal == null) {
                lock.close();
            }
        }
    }

    /** The numbers, in order, that make a name in the folder with this suffix. */
    private static List<Long> numbersIn(Path folder, String suffix) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> name.endsWith(suffix))
                    .map(name -> name.substring(0, name.length() - suffix.length()))
                    .filter(NUMBER.asMatchPredicate())
                    .map(Long::valueOf)
                    .sorted()
                    .toList();
        }
    }
}
