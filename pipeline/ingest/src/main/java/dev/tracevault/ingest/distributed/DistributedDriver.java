package dev.tracevault.ingest.distributed;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.Driver;
import dev.tracevault.ingest.format.InputFormat;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.format.Splitting;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Runs an ingest in a cluster's tasks. Inputs of one format that are split in the same way make one {@link Job}. */
public final class DistributedDriver implements Driver {
    private record Group(InputFormat format, Splitting splitting) {
        static Group of(Recognised input) {
            return new Group(input.format(), input.format().splitting(input.kind()));
        }
    }

    private final Cluster cluster;
    private final boolean allowOverlap;
    private final Map<Group, Job> jobs = new LinkedHashMap<>();

    public DistributedDriver(Tasks tasks, IngestCommit commit, IngestOptions options) {
        this.cluster = new Cluster(tasks, commit, options);
        this.allowOverlap = options.allowOverlap();
    }

    @Override
    public List<Recognised> prepare(List<Recognised> inputs, BiConsumer<Recognised, IOException> unreadable) {
        List<Recognised> shared = new ArrayList<>();
        for (Recognised input : inputs) {
            try {
                shared.add(cluster.share(input));
            } catch (IOException e) {
                unreadable.accept(input, e);
            }
        }
        shared.stream()
                .collect(Collectors.groupingBy(Group::of, LinkedHashMap::new, Collectors.toList()))
                .forEach((group, members) -> jobs.put(group, newJob(group.splitting(), members)));
        return shared;
    }

    @Override
    public void read(Recognised input, Source source, Content content) {
        requireNonNull(jobs.get(Group.of(input))).add(input, source);
    }

    @Override
    public void finish() {
        jobs.values().forEach(Job::run);
    }

    private Job newJob(Splitting splitting, List<Recognised> inputs) {
        return switch (splitting) {
            case BY_FILE, BY_BLOCK -> new FileJob(cluster, inputs, splitting == Splitting.BY_BLOCK);
            case BY_HOST -> new LogJob(cluster, inputs);
            case BY_CONVERSATION ->
                new CaptureJob(
                        cluster,
                        inputs,
                        new PacketUse.Traffic(
                                cluster.decoding,
                                cluster.commit
                                        .storedCaptures()
                                        .prepare(cluster.commit.stored(), inputs, allowOverlap)));
            case BY_EXPORTER ->
                new CaptureJob(
                        cluster,
                        inputs,
                        new PacketUse.Exports(
                                cluster.decoding,
                                cluster.commit.exporterStates().saved()));
        };
    }
}
