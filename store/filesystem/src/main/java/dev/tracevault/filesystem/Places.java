package dev.tracevault.filesystem;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns what a user typed into a path, on local disk or on any of Hadoop's file systems. */
public final class Places {
    private static final Pattern REMOTE = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*://[^/]*)(.*)", Pattern.DOTALL);
    private static final Pattern LOCAL = Pattern.compile("file:(?://)?(/.*)", Pattern.DOTALL);

    private Places() {}

    /** As in Hadoop's own commands, a URI's path is used literally, with no percent-decoding. */
    public static Path of(String name) {
        Matcher local = LOCAL.matcher(name);
        if (local.matches()) {
            return Path.of(local.group(1));
        }
        Matcher remote = REMOTE.matcher(name);
        if (remote.matches()) {
            return HadoopProvider.INSTANCE.volume(qualified(remote.group(1))).getPath(remote.group(2));
        }
        return name.startsWith("hdfs:/") ? of("hdfs://" + name.substring("hdfs:".length())) : Path.of(name);
    }

    public static boolean isLocal(Path path) {
        return path.getFileSystem().equals(FileSystems.getDefault());
    }

    /** Whether {@code path}, which need not exist, is {@code container} or lies inside it, once links are followed. */
    public static boolean isWithin(Path path, Path container) throws IOException {
        Path existing = path.toAbsolutePath();
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        return existing.getFileSystem().equals(container.getFileSystem())
                && existing.toRealPath().startsWith(container.toRealPath());
    }

    /**
     * Fills in the default server for a path such as {@code hdfs:///data}, so that it means the same on every machine.
     */
    private static String qualified(String prefix) {
        if (prefix.startsWith("s3") && prefix.contains("@")) {
            throw new TracevaultException(
                    "an S3 address must not hold credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
        }
        if (!prefix.endsWith("://")) {
            return prefix;
        }
        Matcher standard = REMOTE.matcher(HadoopSettings.get().getTrimmed("fs.defaultFS", ""));
        if (!standard.matches() || !standard.group(1).startsWith(prefix)) {
            throw new TracevaultException(prefix + "/ names no server or bucket; put one after the two slashes, or set"
                    + " HADOOP_CONF_DIR to a folder whose core-site.xml gives it as fs.defaultFS");
        }
        return standard.group(1);
    }
}
