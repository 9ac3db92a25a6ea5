package dev.tracevault.cluster.internal.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * Stores a file's index between jobs. The first line is a digest of the file's fingerprint and of the index, so an
 * index that is out of date, half written or damaged is not used.
 */
record IndexFile(Path path, Configuration settings, String fingerprint) {
    private static final String FOLDER = "tracevault.input.index-folder";
    private static final String SUFFIX = ".tvindex";

    /** An index beside its file has a name that starts with a dot, so that Hadoop does not take it for an input. */
    static IndexFile of(Path file, Configuration settings, String fingerprint) {
        String folder = settings.getTrimmed(FOLDER, "");
        Path path = folder.isEmpty()
                ? new Path(file.getParent(), "." + file.getName() + SUFFIX)
                : new Path(folder, Digests.sha256Hex(file.toString().getBytes(UTF_8)) + SUFFIX);
        return new IndexFile(path, settings, fingerprint);
    }

    Optional<BoundaryIndex> read() {
        try (InputStream in = path.getFileSystem(settings).open(path)) {
            String stored = new String(in.readAllBytes(), UTF_8);
            String text = stored.substring(stored.indexOf('\n') + 1);
            return Optional.of(text)
                    .filter(unused -> stored.equals(withDigest(text)))
                    .map(BoundaryIndex::parse);
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    /** The job can run without a stored index, so a failure to write is only a warning. */
    void write(BoundaryIndex index) {
        try (OutputStream out = path.getFileSystem(settings).create(path, true)) {
            out.write(withDigest(index.toText()).getBytes(UTF_8));
        } catch (IOException e) {
            LoggerFactory.getLogger(IndexFile.class)
                    .warn(
                            "cannot keep the index {}, so each job will make it again; set {} to a writable folder ({})",
                            path,
                            FOLDER,
                            e.getMessage());
        }
    }

    private String withDigest(String text) {
        return "tracevault-index-1 " + Digests.sha256Hex((fingerprint + "\n" + text).getBytes(UTF_8)) + "\n" + text;
    }
}
