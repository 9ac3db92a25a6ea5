package dev.tracevault.cluster.internal;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Copies of this installation's jars in the user's folder on the cluster. They are named by their content, so each is
 * uploaded once, and YARN keeps it on the nodes from one job to the next.
 */
public final class StagedLibraries {
    private static final String FOLDER = ".tracevault/lib";

    private StagedLibraries() {}

    public static List<URI> stage(List<Path> jars, Configuration settings) {
        try {
            FileSystem files = FileSystem.get(settings);
            org.apache.hadoop.fs.Path folder = new org.apache.hadoop.fs.Path(files.getHomeDirectory(), FOLDER);
            files.mkdirs(folder, new FsPermission("700"));
            List<URI> staged = new ArrayList<>();
            for (Path jar : jars) {
                org.apache.hadoop.fs.Path copy =
                        new org.apache.hadoop.fs.Path(folder, digest(jar) + "-" + jar.getFileName());
                if (!files.exists(copy)) {
                    upload(jar, files, copy);
                }
                staged.add(copy.toUri());
            }
            return staged;
        } catch (IOException e) {
            throw new TracevaultException(
                    "cannot copy tracevault's jars to " + FOLDER + " in your folder on "
                            + FileSystem.getDefaultUri(settings) + ": " + e.getMessage(),
                    e);
        }
    }

    /** Uploads under a temporary name and then renames, because another command may be uploading the same jar. */
    private static void upload(Path jar, FileSystem files, org.apache.hadoop.fs.Path copy) throws IOException {
        org.apache.hadoop.fs.Path draft = copy.suffix("." + UUID.randomUUID());
        try {
            // Set a block size, because the cluster's default may have been made tiny to give jobs more splits.
            try (OutputStream out =
                    files.create(draft, false, 1 << 16, files.getDefaultReplication(draft), 128 << 20)) {
                Files.copy(jar, out);
            }
            if (!files.rename(draft, copy) && !files.exists(copy)) {
                throw new IOException("cannot rename " + draft);
            }
        } finally {
            files.delete(draft, false);
        }
    }

    private static String digest(Path jar) throws IOException {
        try (InputStream in = Files.newInputStream(jar)) {
            return org.apache.commons.codec.digest.DigestUtils.sha256Hex(in).substring(0, 24);
        }
    }
}
