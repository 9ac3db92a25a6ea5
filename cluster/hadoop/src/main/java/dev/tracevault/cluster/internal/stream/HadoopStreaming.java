package dev.tracevault.cluster.internal.stream;

import dev.tracevault.cluster.internal.Installation;
import dev.tracevault.cluster.internal.StagedLibraries;
import dev.tracevault.cluster.internal.formats.SealedKeys;
import dev.tracevault.cluster.spi.Streaming;
import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.KeyRing;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Lets Hadoop Streaming configure a job, and then adds support for sealed inputs and encrypts the job's spills and
 * shuffle.
 */
public final class HadoopStreaming implements Streaming {
    private static final String LEND_KEYS = "tracevault.stream.lend-keys";
    private static final String HISTORY_SERVER = "mapreduce.jobhistory.address";

    /** Configures the job without running it, because Streaming would only log a failure and not throw it. */
    private static final class Planner extends StreamJob {
        JobConf plan(Configuration settings, List<String> arguments) throws IOException {
            setConf(settings);
            try {
                if (run(arguments.toArray(String[]::new)) == 0) {
                    return jobConf_;
                }
            } catch (Exception e) {
                throw new IOException("cannot set the job up: " + e.getMessage(), e);
            }
            throw new IOException("Hadoop Streaming refuses these options");
        }

        /** No job jar is needed, because Streaming's classes are sent with our other jars. */
        @Override
        protected @Nullable String packageJobJar() {
            return null;
        }

        @Override
        public int submitAndMonitorJob() {
            return 0;
        }
    }

    @Override
    public String run(Job asked, KeyRing keys, Consumer<String> notices) throws IOException {
        Path scratch = Files.createTempDirectory("tracevault-stream");
        try {
            JobConf job = new Planner().plan(settings(asked, scratch), asked.arguments());
            org.apache.hadoop.fs.Path output = FileOutputFormat.getOutputPath(job);
            FileSystem outputSystem = output.getFileSystem(job);
            if (outputSystem.exists(output)) {
                throw new TracevaultException(output + " exists; give -output a new folder");
            }
            job.setInputFormat(LogInputFormat.class);
            job.setBoolean("stream.map.input.ignoreKey", true);
            job.setBoolean("mapreduce.job.encrypted-intermediate-data", true);
            job.setInt("mapreduce.job.encrypted-intermediate-data-key-size-bits", 256);
            job.setBoolean("mapreduce.fileoutputcommitter.marksuccessfuljobs", true);
            lendKeys(job, keys);
            shipFiles(job, asked.files());
            if (!JobRunner.isLocal(job)) {
                shipLibraries(job);
                forbidDumps(job);
            }
            JobRunner.run(job, notices);
            // Without a history server, Hadoop reports success for any job whose application master has exited.
            if (!outputSystem.exists(new org.apache.hadoop.fs.Path(output, "_SUCCESS"))) {
                throw new TracevaultException("the job failed; its logs are on the cluster");
            }
            return output.toString();
        } finally {
            FileUtil.fullyDelete(scratch.toFile());
        }
    }

    private static Configuration settings(Job asked, Path scratch) {
        JobConf settings = new JobConf(HadoopSettings.get());
        settings.setJobName("tracevault stream");
        settings.set("stream.tmpdir", scratch.toString());
        settings.setIfUnset(
                "mapreduce.local.map.tasks.maximum", "" + Runtime.getRuntime().availableProcessors());
        if (settings.get(HISTORY_SERVER, "").startsWith("0.0.0.0:")) {
            settings.set(HISTORY_SERVER, "");
        }
        asked.settings().forEach(settings::set);
        if (JobRunner.isLocal(settings)) {
            for (String folder : List.of(
                    "mapreduce.cluster.local.dir",
                    "mapreduce.jobtracker.staging.root.dir",
                    "mapreduce.jobtracker.system.dir")) {
                settings.set(folder, scratch.resolve(folder).toString());
            }
        }
        return settings;
    }

    /**
     * Adds the sealed inputs' keys to the job's credentials, so a missing key fails the command before any task runs.
     */
    private static void lendKeys(JobConf job, KeyRing keys) throws IOException {
        List<FileStatus> files = LogInputFormat.filesOf(job);
        if (!job.getBoolean(LEND_KEYS, true)) {
            return;
        }
        Credentials lent = job.getCredentials();
        for (FileStatus file : files) {
            if (file.isFile()) {
                SealedKeys.lend(lent, job, file.getPath(), keys);
            }
        }
        UserGroupInformation.getCurrentUser().addCredentials(lent);
    }

    /** Tasks that have no Java options of their own use mapred.child.java.opts, so those must be carried over. */
    private static void forbidDumps(JobConf job) {
        String shared = job.get("mapred.child.java.opts", "");
        for (String option : List.of("mapreduce.map.java.opts", "mapreduce.reduce.java.opts")) {
            job.set(option, Installation.withoutDumps(job.get(option, shared)));
        }
        String master = "yarn.app.mapreduce.am.command-opts";
        job.set(master, Installation.withoutDumps(job.get(master, "")));
    }

    private static void shipFiles(JobConf job, List<Path> files) throws IOException {
        Set<Path> names = new HashSet<>();
        for (Path file : files) {
            if (!Files.isRegularFile(file)) {
                throw new TracevaultException("-file " + file + ": no such file");
            }
            Path name = Objects.requireNonNull(file.getFileName());
            if (!names.add(name)) {
                throw new TracevaultException("-file is given two files named " + name + "; rename one");
            }
            // Local tasks run in the current folder, where Hadoop would not replace a different file of the same name.
            if (JobRunner.isLocal(job) && Files.exists(name) && !Files.isSameFile(name, file)) {
                throw new TracevaultException("-file " + file + " would be hidden by the current folder's " + name
                        + "; run from another folder");
            }
        }
        if (!files.isEmpty()) {
            job.set(
                    "tmpfiles",
                    files.stream()
                            .map(file -> file.toUri().toString().replace(",", "%2C"))
                            .collect(Collectors.joining(",")));
        }
    }

    private static void shipLibraries(JobConf job) throws IOException {
        if (job.getBoolean(Installation.IS_SHARED, false)) {
            job.set(
                    "mapreduce.application.classpath",
                    "$HADOOP_CONF_DIR," + String.join(",", Installation.compactClassPath()));
            return;
        }
        List<Path> jars = Installation.jarsExcept(
                "spark-",
                "scala-",
                "hadoop-client-",
                "netty-",
                "rocksdb",
                "log4j-",
                "slf4j-",
                "jersey-",
                "parquet-",
                "arrow-",
                "icu4j");
        for (URI jar : StagedLibraries.stage(jars, job)) {
            org.apache.hadoop.mapreduce.Job.addFileToClassPath(
                    new org.apache.hadoop.fs.Path(jar), job, FileSystem.get(jar, job));
        }
        // The cluster's Hadoop has other versions of our libraries.
        job.setBoolean("mapreduce.job.classloader", true);
        job.set(
                "mapreduce.job.classloader.system.classes",
                "-org.apache.hadoop.streaming.," + ApplicationClassLoader.SYSTEM_CLASSES_DEFAULT);
    }
}
