package dev.tracevault.ingest.distributed;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.Blocks;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.input.OversizeException;
import dev.tracevault.ingest.input.PinnedFile;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.SealedHeader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * What the jobs of one ingest share: the cluster's tasks, the secrets that those need, and the commit that their files
 * go into.
 */
final class Cluster {
    /** Reads a split in a task, and returns what the driver needs to know of it. */
    interface Surveyor<S> extends Serializable {
        S survey(Input input, Content content, FileSplit split) throws IOException;
    }

    /** An input's splits, each with its survey. */
    record Surveyed<S>(List<FileSplit> splits, List<S> surveys) {}

    private record SurveyWithSums<S>(S survey, SharedInput.Sums sums) implements Serializable {}

    private record SurveyTask<S>(FileSplit split, Surveyor<S> surveyor) implements Serializable, Tasks.Located {
        @Override
        public List<String> hosts() {
            return split.hosts();
        }

        S run(LentFileKeys keys) throws IOException {
            try (OpenContent content = split.file().open(keys)) {
                return surveyor.survey(split.file().asInput(keys), content, split);
            } catch (OversizeException e) {
                throw new TracevaultException(split.file().place() + ": " + e.reason(), e);
            }
        }

        SurveyWithSums<S> runWithSums(LentFileKeys keys) throws IOException {
            return new SurveyWithSums<>(
                    run(keys),
                    new SurveyTask<>(
                                    split,
                                    (input, content, part) -> SharedInput.Sums.of(content, part.from(), part.to()))
                            .run(keys));
        }
    }

    final Tasks tasks;
    final TaskContext context;
    final IngestCommit commit;
    final DecodingOptions decoding;
    private final KeyRing sealedKeys;
    private final int threads;

    Cluster(Tasks tasks, IngestCommit commit, IngestOptions options) {
        this.tasks = tasks;
        this.commit = commit;
        this.decoding = options.decoding();
        this.sealedKeys = options.sealedKeys();
        this.threads = options.threads();
        this.context = new TaskContext(
                new LentFileKeys(),
                commit.vault().grantWriting(),
                commit.transaction().stagingId(),
                options.sensor());
    }

    /** Makes the input readable by tasks, and returns it in a form whose content the driver does not read. */
    Recognised share(Recognised recognised) throws IOException {
        Input input = recognised.input();
        if (!input.isRepeatable()) {
            throw new TracevaultException("a cluster cannot read " + input.name()
                    + ", which is a pipe; save it first, or use --engine local");
        }
        if (input.file().isPresent()) {
            return share(recognised, input.fullName(), input.file().get(), sealedKeys);
        }
        // An archive's member is in this process's scratch space, so the tasks get a sealed copy in the staging area.
        if (!Places.isLocal(commit.vault().folder())) {
            throw new TracevaultException("a cluster cannot read " + input.name()
                    + ", which is in an archive, into a vault on HDFS or S3; unpack it first, or use --engine local");
        }
        Path copy;
        try (InputStream original = input.original()) {
            copy = commit.transaction()
                    .stageEvidence(original, threads)
                    .stagedFile()
                    .toAbsolutePath();
        }
        return share(
                recognised,
                copy.toString(),
                PinnedFile.of(copy),
                KeyRing.ofVault(commit.vault().keys()));
    }

    private Recognised share(Recognised recognised, String place, PinnedFile pinned, KeyRing keys) throws IOException {
        Input input = recognised.input();
        try (RandomInput stored = pinned.open();
                OpenContent content = input.open(bytes -> {})) {
            long bytes = stored.size();
            boolean isSealed =
                    SealedHeader.isAtStartOf(stored.read(0, (int) Math.min(bytes, SealedHeader.MAGIC_BYTES)));
            if (isSealed) {
                SealedFile opened = SealedFile.open(stored, keys);
                context.inputKeys().add(opened.parts());
                bytes = opened.size();
            }
            SharedFile file =
                    new SharedFile(place, bytes, isSealed, content.size() == Content.UNKNOWN_SIZE, pinned.marks());
            return recognised.readFrom(new SharedInput(input, file, this));
        }
    }

    /** Surveys all the inputs at once, and gives each input the checksums from which its fingerprint is made. */
    <S extends Serializable> Map<Input, Surveyed<S>> surveyAll(
            List<Recognised> inputs, boolean byBlock, Function<Recognised, Surveyor<S>> surveyors) {
        Map<Input, List<FileSplit>> splits = new LinkedHashMap<>();
        List<SurveyTask<S>> surveyTasks = new ArrayList<>();
        for (Recognised input : inputs) {
            List<FileSplit> own = splitsOf(((SharedInput) input.input()).file, byBlock);
            Surveyor<S> surveyor = surveyors.apply(input);
            own.forEach(split -> surveyTasks.add(new SurveyTask<>(split, surveyor)));
            splits.put(input.input(), own);
        }
        Iterator<SurveyWithSums<S>> results = tasks.map(
                        context.inputKeys(), surveyTasks, (keys, task) -> task.runWithSums(keys))
                .iterator();
        Map<Input, Surveyed<S>> surveyed = new HashMap<>();
        splits.forEach((input, own) -> {
            List<SurveyWithSums<S>> ofInput =
                    Stream.generate(results::next).limit(own.size()).toList();
            ((SharedInput) input)
                    .setSums(ofInput.stream().map(SurveyWithSums::sums).toList());
            surveyed.put(
                    input,
                    new Surveyed<>(
                            own, ofInput.stream().map(SurveyWithSums::survey).toList()));
        });
        return surveyed;
    }

    <S extends Serializable> List<S> survey(List<FileSplit> splits, Surveyor<S> surveyor) {
        return tasks.map(
                context.inputKeys(),
                splits.stream().map(split -> new SurveyTask<>(split, surveyor)).toList(),
                (keys, task) -> task.run(keys));
    }

    /**
     * Adds the tasks' files to the commit, their counts to the sources, and their decoders' state to the saved state.
     */
    void adopt(List<TaskResult> results, List<Source> sources) {
        for (TaskResult result : results) {
            commit.transaction().adopt(result.files());
            commit.exporterStates().update(result.state());
            sources.stream()
                    .filter(source -> result.accounts().containsKey(source.id()))
                    .forEach(source ->
                            source.add(requireNonNull(result.accounts().get(source.id()))));
        }
    }

    private List<FileSplit> splitsOf(SharedFile file, boolean byBlock) {
        Path path = Places.of(file.place());
        try {
            long unit = file.isSealed() ? SealOptions.PART_BYTES : Fingerprint.CHUNK_BYTES;
            long step = byBlock && !file.isCompressed()
                    ? Math.max(1, tasks.splitBytes(path) / unit) * unit
                    : Long.MAX_VALUE;
            LongFunction<List<String>> hosts = Blocks.hostsOf(path);
            List<FileSplit> splits = new ArrayList<>();
            long from = 0;
            for (; file.bytes() - from > step; from += step) {
                splits.add(new FileSplit(file, from, from + step, hosts.apply(from)));
            }
            splits.add(new FileSplit(file, from, Long.MAX_VALUE, hosts.apply(from)));
            return splits;
        } catch (IOException e) {
            throw FileErrors.cannot("read", path, e);
        }
    }
}
