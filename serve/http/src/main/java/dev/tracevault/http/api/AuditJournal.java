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
 * A write-ahead log for rows of the table {@code audit} that have not been committed yet. The rows are encrypted and
 * synced to numbered files in a local vault's folder {@code _audit/N}, and each running server locks one such folder.
 *
 * <p>A commit records the number of the last file that it includes, so no row is stored twice after a crash. Any thread
 * may append, but only one at a time may commit.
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

    /** Opens and locks the first journal that no running server has locked. */
    static AuditJournal open(Vault vault) throws IOException {
        DurableFiles.createFolders(List.of(root(vault)));
        for (long number = 0; ; number++) {
            Optional<AuditJournal> journal = tryOpen(vault, number);
            if (journal.isPresent()) {
                return journal.get();
            }
        }
    }

    /** Commits the rows that killed servers left in their journals. */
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

    /** Closes the current file, so that later entries go to a new one. Returns the number of the last file. */
    private synchronized long endFile() throws IOException {
        SealedLog.Writer ending = writer;
        writer = null;
        if (ending != null) {
            ending.close();
        }
        return lastFile;
    }

    /** It is safe to ignore an entry that a crash cut short: it was never synced, so its request was not answered. */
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
        return vault.folder().resolve(AuditTrail.JOURNALS);
    }

    /** Returns empty if the journal is locked by a running server or belongs to another user. */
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

    /** Lists the folder's entries that are named NUMBER + suffix, and returns their numbers in order. */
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
