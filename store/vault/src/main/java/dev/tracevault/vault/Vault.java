package dev.tracevault.vault;

import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.LentKeys;
import dev.tracevault.keys.internal.Pins;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.Arrival;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.FileReader;
import dev.tracevault.vault.file.OrcFormat;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Manifest;
import dev.tracevault.vault.log.MasterKeyChoice;
import dev.tracevault.vault.log.RollbackGuard;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.log.Staging;
import dev.tracevault.vault.overlap.Overlaps;
import dev.tracevault.vault.overlap.ReadableVault;
import dev.tracevault.vault.policy.ColumnAccess;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.policy.Masking;
import dev.tracevault.vault.policy.PolicyHistory;
import dev.tracevault.vault.scan.Row;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.ScanPart;
import dev.tracevault.vault.scan.Stripe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder of column-encrypted ORC files and the signed log of the commits that added them. Thread-safe. */
public final class Vault implements ReadableVault {
    private static final long ROWS_WORTH_A_HINT = 2_000_000;

    private final Layout layout;
    private final CommitLog log;
    private final Keystore keystore;
    private final VaultKeys keys;
    private final Masking masking;
    private final Consumer<String> notices;
    private final ColumnAccess access;
    private final OrcFormat format;
    private final DataFileOpener opener;
    private final Overlaps overlaps;
    private final boolean isLive;
    private final AtomicBoolean hasCheckedProtection = new AtomicBoolean();
    private final AtomicBoolean hasSuggestedCompacting = new AtomicBoolean();

    private Vault(
            Layout layout,
            CommitLog log,
            Keystore keystore,
            Masking masking,
            boolean isLive,
            Consumer<String> notices) {
        VaultKeys all = new VaultKeys(
                log.manifest().signer().vaultId(), () -> log.manifest().keys(), keystore);
        this.layout = layout;
        this.log = log;
        this.keystore = keystore;
        this.keys = masking == Masking.ALL ? all.allWithheld() : all;
        this.masking = masking;
        this.isLive = isLive;
        this.notices = notices;
        this.access = new ColumnAccess(this::policy, keys, masking, notices);
        this.format = new OrcFormat(this::policies, keys, masking);
        this.opener = new DataFileOpener(layout, format, log::snapshot);
        this.overlaps = new Overlaps(this, this::suggestCompacting);
    }

    /**
     * Opens a vault, and fails if its signer is not trusted. A key is fetched only when an encrypted column needs it.
     */
    public static Vault open(Path folder, Keystore keystore) {
        return open(folder, keystore, Masking.NONE);
    }

    /**
     * Opens a vault that shows masks as {@code masking} says. Such a vault is only for reading, and tells the user of
     * each masked column.
     */
    public static Vault open(Path folder, Keystore keystore, Masking masking) {
        Layout layout = new Layout(folder);
        Manifest manifest = readTrusted(layout, keystore);
        CommitLog log = new CommitLog(layout, manifest, new RollbackGuard(layout, manifest.signer(), keystore));
        return new Vault(layout, log, keystore, masking, false, keystore.user()::tell);
    }

    /** Creating a vault also creates the keystore, if there is none. */
    public static Vault openOrCreate(Path folder, Keystore keystore) {
        VaultCreation.tryCreate(new Layout(folder), keystore, ColumnPolicy.STANDARD, MasterKeyChoice.NONE);
        return open(folder, keystore);
    }

    public static Vault create(Path folder, Keystore keystore, ColumnPolicy policy, MasterKeyChoice masterKeys) {
        if (!VaultCreation.tryCreate(new Layout(folder), keystore, policy, masterKeys)) {
            throw new TracevaultException("there is a vault at " + folder
                    + " already; 'protect' changes its policy, and 'keys rewrap' its master keys");
        }
        return open(folder, keystore);
    }

    public static boolean existsAt(Path folder) {
        return Files.exists(new Layout(folder).manifest());
    }

    /** Fails if the keystore would be inside the vault's folder. */
    public static void requireOutside(Path folder, Path keystore) {
        new Layout(folder).requireOutside(keystore);
    }

    /** Pins {@code signer} as the vault's expected signer. Fails if the vault is signed by another. */
    public static void trust(Path folder, Keystore keystore, Signer signer) {
        Layout layout = new Layout(folder);
        Signer actual = Manifest.read(layout).signer();
        if (!actual.equals(signer)) {
            throw new TracevaultException(layout.manifest() + " is signed by " + actual.hex() + ", not by that signer");
        }
        new Pins(keystore).pin(layout.place(), signer);
    }

    /**
     * Accepts a vault that was restored from a backup, although this user has seen later commits. Returns its newest
     * snapshot.
     */
    public static Snapshot acceptRestored(Path folder, Keystore keystore) {
        Layout layout = new Layout(folder);
        Manifest manifest = readTrusted(layout, keystore);
        Snapshot restored = new CommitLog(layout, manifest).snapshot();
        new RollbackGuard(layout, manifest.signer(), keystore).accept(restored);
        return restored;
    }

    private static Manifest readTrusted(Layout layout, Keystore keystore) {
        Manifest manifest = Manifest.read(layout);
        new Pins(keystore).require(layout.place(), manifest.signer(), manifest.keys());
        return manifest;
    }

    /** A read-only view in which every encrypted column is masked, whatever keys this process has. */
    public Vault withoutKeys() {
        return new Vault(layout, log, keystore, Masking.ALL, false, notice -> {});
    }

    /** A view for the collector, whose commits record when their rows {@linkplain Arrival arrived}. */
    public Vault receivingLive() {
        return new Vault(layout, log, keystore, masking, true, notices);
    }

    public Path folder() {
        return layout.folder();
    }

    public String id() {
        return signer().vaultId().toString();
    }

    public Signer signer() {
        return log.manifest().signer();
    }

    public ColumnPolicy policy() {
        return log.manifest().policy();
    }

    PolicyHistory policies() {
        return log.manifest().policies();
    }

    boolean isLive() {
        return isLive;
    }

    /** The keys as of the newest snapshot. */
    public VaultKeys keys() {
        log.snapshot();
        return keys;
    }

    public KeyChanges keyChanges() {
        return new KeyChanges(layout, log, keys(), keystore);
    }

    /** Reads any new log entries, and returns the newest snapshot. */
    public Snapshot snapshot() {
        return log.snapshot();
    }

    /** Checks every file against the log. Only a log that cannot be used at all is an exception. */
    public Verification verify(Verification.Listener listener) {
        return Verification.run(layout, log, listener);
    }

    /** Fails, naming the key, if one that these columns need is missing or wrong. */
    public void requireKeys(Table table, Collection<Column> columns) {
        access.require(table.name(), columns);
    }

    @Override
    public boolean isMasked(Table table, Column column) {
        return access.isMasked(table.name(), column);
    }

    /** Whether any column that has been read so far was masked. */
    public boolean hasShownMasks() {
        return access.hasShownMasks();
    }

    @Override
    public boolean isWithheld(Table table, Column column) {
        return policy().keyName(table.name(), column).filter(keys::isWithheld).isPresent();
    }

    /**
     * Whether a masked column could show NULL instead of pseudonyms, because some of these files predate the policy
     * that asks for them.
     */
    public boolean mayLackPseudonyms(Table table, List<Column> columns, List<DataFile> files) {
        PolicyHistory policies = policies();
        return masking != Masking.NONE
                && files.stream()
                        .map(DataFile::policy)
                        .distinct()
                        .flatMap(number -> policies.outdatedColumns(table, number).stream())
                        .anyMatch(column -> columns.contains(column)
                                && isMasked(table, column)
                                && access.hasPseudonyms(table.name(), column));
    }

    @Override
    public FileReader open(DataFile file, int stripe) {
        return opener.open(file, stripe, access);
    }

    @Override
    public Appendix openAppendix(DataFile file) {
        return opener.openAppendix(file);
    }

    /**
     * Reads every row on the calling thread, which suits small tables. A row is valid only until {@code action}
     * returns.
     */
    public void forEachRow(List<DataFile> files, List<Column> columns, Consumer<Row> action) {
        Scan.of(columns).forEachRow(this, Stripe.allOf(files), action);
    }

    /** Finds the traffic that several observers saw. */
    public Overlaps overlaps() {
        return overlaps;
    }

    /** Opens a file of evidence. Every block that is read is checked against the log. */
    public SealedFile openEvidence(Snapshot snapshot, String path) {
        DataFile file = snapshot.allFiles().stream()
                .filter(candidate -> candidate.path().equals(path))
                .findFirst()
                .orElseThrow(() -> new TracevaultException("the evidence " + path
                        + (snapshot.setAside().stream()
                                        .anyMatch(aside -> aside.path().equals(path))
                                ? " is damaged, and set aside"
                                : " has expired")));
        try {
            return SealedFile.open(opener.openChecked(file), KeyRing.ofVault(keys));
        } catch (IOException e) {
            throw e instanceof NoSuchFileException
                    ? FileReader.unreadable(layout.placed(file), e)
                    : FileErrors.cannot("read", layout.placed(file), e);
        }
    }

    /** Lends Spark tasks the keys to read these columns from these parts. Fails as {@link #requireKeys} does. */
    public VaultGrant grantReading(Table table, Collection<Column> columns, List<? extends ScanPart> parts) {
        return grant(Stream.concat(
                        access.require(table.name(), columns).stream()
                                .flatMap(column -> policies().keyNamesOf(table, column)),
                        parts.stream().flatMap(ScanPart::summaryKeyNames))
                .distinct()
                .toList());
    }

    /** Lends Spark tasks the keys to write files. They do not get the signing key, so they cannot commit. */
    public VaultGrant grantWriting() {
        return grant(policy().keyNames());
    }

    private VaultGrant grant(List<String> keyNames) {
        return new VaultGrant(layout, log.manifest(), new LentKeys(keys, keyNames), masking);
    }

    /** Starts a transaction whose rows all have this {@code sensor}. Fails at once if a key is missing. */
    public Transaction begin(@Nullable String sensor) {
        Transaction transaction = newTransaction(sensor);
        if (!hasCheckedProtection.getAndSet(true)) {
            OutdatedFiles.in(transaction.base(), policies()).warning().ifPresent(notices);
        }
        return transaction;
    }

    /** Starts a transaction without the warning about outdated files that {@link #begin} gives. */
    Transaction newTransaction(@Nullable String sensor) {
        keys().names().forEach(keys::newest);
        Snapshot base = log.snapshot();
        base.logDamage().requireNoGap();
        return newTransaction(base, sensor);
    }

    /** Starts a transaction for a {@link Repair}, which alone may commit while the log has a gap. */
    public Transaction beginRepair() {
        keys().names().forEach(keys::newest);
        return newTransaction(log.snapshot(), null);
    }

    private Transaction newTransaction(Snapshot base, @Nullable String sensor) {
        SigningKey signing = new SigningKey(signer(), keys.newest(KeyNames.SIGNING));
        return new Transaction(
                this, log, keys, signing, base, Staging.beginCommit(layout, log, signing), format, sensor);
    }

    /** The files that {@code protect} has yet to rewrite. */
    public OutdatedFiles outdatedFiles() {
        return OutdatedFiles.in(snapshot(), policies());
    }

    /** The files that {@code protect} would have to rewrite if the policy were changed to {@code next}. */
    public OutdatedFiles outdatedFilesUnder(ColumnPolicy next) {
        return OutdatedFiles.in(snapshot(), policies().followedBy(next));
    }

    /** Whether some writer is {@linkplain Correction#begin correcting} rows. */
    public boolean isBeingCorrected() {
        return Staging.isCorrectionAnnounced(layout);
    }

    /** Tells the user something that goes beside a result, such as a warning. */
    public void tell(String notice) {
        notices.accept(notice);
    }

    /** Gives a hint, once, if a query reads many rows that it would not have to read after {@code compact}. */
    public void suggestCompacting(long rows) {
        if (rows > ROWS_WORTH_A_HINT && !hasSuggestedCompacting.getAndSet(true)) {
            tell(
                    "Hint: queries are quicker after 'tracevault compact', which adds indexes and summaries, and stores where observers overlap.");
        }
    }

    /** Does the work in a transaction and commits it, and starts again whenever another writer conflicts. */
    public <T> T untilCommitted(Function<Transaction, T> work) {
        return Transaction.untilCommitted(() -> begin(null), work);
    }
}
