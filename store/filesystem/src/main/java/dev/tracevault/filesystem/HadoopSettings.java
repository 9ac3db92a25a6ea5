package dev.tracevault.filesystem;

import dev.tracevault.model.TracevaultException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Hadoop's configuration for this process, as its own commands would read it. */
public final class HadoopSettings {
    private static final String FOLDER_VARIABLE = "HADOOP_CONF_DIR";
    private static final List<String> SITE_FILES =
            List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml");

    private static @Nullable Configuration current;

    private HadoopSettings() {}

    public static synchronized Configuration get() {
        if (current == null) {
            current = withDefaults(load(System.getenv().getOrDefault(FOLDER_VARIABLE, "")));
        }
        return current;
    }

    /** Replaces the configuration, as a task on a cluster does with its job's settings. */
    public static synchronized void set(Configuration settings) {
        current = withDefaults(settings);
    }

    /** The properties of one XML file in Hadoop's format. */
    public static Map<String, String> read(Path file) throws IOException {
        Configuration settings = new Configuration(false);
        settings.addResource(new ByteArrayInputStream(Files.readAllBytes(file)), file.toString(), true);
        try {
            return settings.getPropsWithPrefix("");
        } catch (RuntimeException e) {
            throw new TracevaultException(file + " is not a Hadoop XML configuration: " + e.getMessage(), e);
        }
    }

    private static Configuration withDefaults(Configuration settings) {
        // S3A's default stream and its auditor need this library, which serves Parquet and which tracevault does not
        // ship.
        if (settings.getClassByNameOrNull("software.amazon.s3.analyticsaccelerator.request.Constants") == null) {
            try {
                settings.setIfUnset("fs.s3a.input.stream.type", "classic");
                settings.setBoolean("fs.s3a.audit.enabled", false);
            } catch (RuntimeException e) {
                throw new TracevaultException("cannot read Hadoop's configuration: " + e.getMessage(), e);
            }
        }
        return settings;
    }

    private static Configuration load(String folder) {
        Configuration settings = new Configuration();
        if (folder.isEmpty()) {
            return settings;
        }
        if (!Files.isDirectory(Path.of(folder))) {
            throw new TracevaultException(FOLDER_VARIABLE + " is " + folder
                    + ", which is not a folder; set it to the folder that holds core-site.xml, or unset it");
        }
        SITE_FILES.stream()
                .map(name -> Path.of(folder, name))
                .filter(Files::exists)
                .forEach(file -> settings.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
        return settings;
    }
}
