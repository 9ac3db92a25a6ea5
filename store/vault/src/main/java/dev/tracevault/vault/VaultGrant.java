package dev.tracevault.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.filesystem.Places;
import dev.tracevault.keys.internal.KeyUser;
import dev.tracevault.keys.internal.LentKeys;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.FileReader;
import dev.tracevault.vault.file.OrcFormat;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Manifest;
import dev.tracevault.vault.policy.ColumnAccess;
import dev.tracevault.vault.policy.Masking;
import dev.tracevault.vault.scan.Stripes;
import dev.tracevault.vault.write.TaskWriter;
import dev.tracevault.vault.write.WriterPool;
import java.io.Serializable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a task on another machine needs to read some columns of a vault, or to write files for one transaction. It holds
 * keys, though never the signing key, so it must travel only over an encrypted channel and never be stored.
 */
public final class VaultGrant implements Stripes, Serializable {
    private static final long serialVersionUID = 1;

    private final String place;
    private final byte[] manifest;
    private final LentKeys keys;
    private final Masking masking;
    private transient @Nullable Opened opened;

    private record Opened(Layout layout, ColumnAccess access, OrcFormat format, DataFileOpener opener) {}

    VaultGrant(Layout layout, Manifest manifest, LentKeys keys, Masking masking) {
        this.place = layout.place();
        this.manifest = manifest.text().getBytes(UTF_8);
        this.keys = keys;
        this.masking = masking;
    }

    /** Opens a stripe. Every block that is read is checked against the file's digests. */
    @Override
    public FileReader open(DataFile file, int stripe) {
        Opened vault = open();
        return vault.opener().open(file, stripe, vault.access());
    }

    @Override
    public Appendix openAppendix(DataFile file) {
        return open().opener().openAppendix(file);
    }

    /**
     * Starts a task's attempt at writing files. {@code stagingId} is the {@link Transaction#stagingId} of the
     * transaction that will adopt them.
     */
    public TaskWriter write(String stagingId, @Nullable String sensor) {
        Opened vault = open();
        // Two attempts at a task may run at the same time, so each numbers its files from a random start.
        AtomicLong number = new AtomicLong(ThreadLocalRandom.current().nextLong(1L << 40, 1L << 62));
        return new TaskWriter(new WriterPool(
                () -> vault.layout().staging().resolve(stagingId + "-" + number.getAndIncrement() + ".orc"),
                vault.format(),
                sensor));
    }

    private synchronized Opened open() {
        if (opened == null) {
            Layout layout = new Layout(Places.of(place));
            Manifest settings = Manifest.parse(manifest, layout);
            VaultKeys lent = keys.receive(settings.signer().vaultId(), settings.keys());
            OrcFormat format = new OrcFormat(settings::policies, lent, masking);
            opened = new Opened(
                    layout,
                    new ColumnAccess(settings::policy, lent, masking, KeyUser.ABSENT::tell),
                    format,
                    new DataFileOpener(layout, format, new CommitLog(layout, settings)::snapshot));
        }
        return opened;
    }
}
