package dev.tracevault.ingest.distributed;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.PacketSequencer;
import dev.tracevault.capture.framing.RangeReader;
import dev.tracevault.capture.packet.FragmentJoiner;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.filesystem.tasks.Tasks.Parcel;
import dev.tracevault.ingest.distributed.MergedSummaries.Place;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the packets of each conversation or exporter to one reducer, in merge order.
 *
 * <p>An IP fragment has no ports, so its conversation is unknown. Fragments therefore go to a single task, the relay.
 * It joins them as a local ingest would, and tells the reducers where each joined packet belongs among the others.
 */
record PacketShuffle(List<Capture> captures, PacketUse use, int reducers) implements Serializable {
    private static final int PARCEL_BYTES = 256 << 10;
    private static final int FLUSH_PACKETS = 1024;

    /** One capture file. No packet of it is given a merge time after {@code capNanos}. */
    record Capture(SharedFile file, long sourceId, long startOffset, int round, long capNanos)
            implements Serializable {}

    /** One mapper's work. The packet count and the two times are those at the end of the previous split. */
    record MapTask(int capture, Span span, long packetsBefore, long clockMicros, long mergeNanos)
            implements Serializable, Tasks.Located {
        @Override
        public List<String> hosts() {
            return span.split().hosts();
        }
    }

    /** Joined packets that belong just before the packet at this place. */
    private record Released(Place place, Serializable summaries) implements Serializable {}

    private record Counted(HashMap<Long, Source.Account> accounts) implements Serializable {}

    List<TaskResult> run(Tasks tasks, TaskContext context, List<MapTask> mapTasks) {
        return tasks.shuffle(context, mapTasks, this::map, this::relay, this::reduce);
    }

    private Tasks.Parcels map(TaskContext context, MapTask task) {
        Capture capture = captures.get(task.capture());
        OpenContent content = capture.file().open(context.inputKeys());
        // A span ends before any damage, which the survey has reported.
        RangeReader reader = new RangeReader(
                content,
                CaptureSurveyor.boundaryOf(requireNonNull(task.span().start())),
                task.span().end().offset());
        Summaries[] waiting =
                Stream.generate(Summaries::new).limit(reducers + 1L).toArray(Summaries[]::new);
        PacketSequencer sequencer = PacketSequencer.leavingFragments(
                packet -> {
                    boolean isFragment = packet.kind == Packet.Kind.FRAGMENT;
                    packet.mergeNanos = Math.min(packet.mergeNanos, capture.capNanos());
                    if (FragmentJoiner.needs(packet)) {
                        waiting[reducers].add(
                                task.capture(), packet, isFragment ? Summaries.Payload.WHOLE : Summaries.Payload.NONE);
                    }
                    if (!isFragment) {
                        send(packet, task.capture(), capture.file().isCheapToSeek(), waiting);
                    }
                },
                task.clockMicros());
        sequencer.resume(
                new Source(capture.sourceId(), use.countsRecords() ? 0 : capture.startOffset()),
                task.packetsBefore(),
                task.mergeNanos());
        return new Tasks.Parcels() {
            private boolean ended;

            @Override
            public @Nullable List<Parcel> next() {
                if (ended) {
                    return null;
                }
                PacketBatch batch = reader.read();
                ended = batch == null;
                if (batch != null) {
                    sequencer.accept(batch);
                } else if (!CaptureSurveyor.markOf(reader.next())
                        .equals(task.span().end())) {
                    throw new TracevaultException(capture.file().place() + " changed while it was being read");
                }
                return IntStream.rangeClosed(0, reducers)
                        .filter(to -> waiting[to].size() >= (ended ? 1 : PARCEL_BYTES))
                        .mapToObj(to -> parcel(to == reducers ? Parcel.RELAY : to, waiting[to].take()))
                        .toList();
            }

            @Override
            public void close() throws IOException {
                content.close();
            }
        };
    }

    private Parcel parcel(int reducer, byte[] summaries) {
        return new Parcel(
                reducer, Place.of(ByteBuffer.wrap(summaries), captures).asOrder(), summaries);
    }

    private void send(Packet packet, int capture, boolean canFetch, Summaries[] waiting) {
        int group = use.groupOf(packet);
        if (group >= 0) {
            Summaries.Payload payload = use.payloadOf(packet);
            waiting[group % reducers].add(
                    capture,
                    packet,
                    payload == Summaries.Payload.HEAD && !canFetch ? Summaries.Payload.WHOLE : payload);
        }
    }

    private Tasks.Parcels relay(Iterator<Serializable> contents) {
        List<Source> sources = newSources();
        Map<Source, Integer> numbers =
                IntStream.range(0, sources.size()).boxed().collect(Collectors.toMap(sources::get, number -> number));
        Summaries[] waiting = Stream.generate(Summaries::new).limit(reducers).toArray(Summaries[]::new);
        FragmentJoiner joiner = new FragmentJoiner(!use.keepDuplicates());
        MergedSummaries arriving = new MergedSummaries(contents, captures);
        Packet arrived = new Packet();
        // The joiner also passes on the packet that has just arrived, if that is the copy of a fragment or no fragment
        // at all. A packet that is no fragment has already been sent straight to its reducer.
        Consumer<Packet> out = packet -> {
            if (packet != arrived || packet.kind == Packet.Kind.COPY) {
                send(packet, requireNonNull(numbers.get(packet.source)), false, waiting);
            }
        };
        return new Tasks.Parcels() {
            private long order;
            private boolean ended;

            @Override
            public @Nullable List<Parcel> next() {
                List<Parcel> parcels = new ArrayList<>();
                MergedSummaries.Next next = arriving.next();
                if (next != null) {
                    Summaries.read(next.in(), arrived, sources, (source, offset, length) -> new byte[0]);
                    joiner.accept(arrived, out);
                    collect(next.place(), parcels);
                } else if (!ended) {
                    ended = true;
                    joiner.finish(out);
                    collect(Place.END, parcels);
                    if (!use.countsRecords()) {
                        parcels.add(new Parcel(
                                0, order, new Released(Place.END, new Counted(TaskResult.accountsOf(sources)))));
                    }
                } else {
                    return null;
                }
                return parcels;
            }

            private void collect(Place place, List<Parcel> parcels) {
                for (int to = 0; to < reducers; to++) {
                    if (waiting[to].size() > 0) {
                        parcels.add(new Parcel(to, order++, new Released(place, waiting[to].take())));
                    }
                }
            }
        };
    }

    private TaskResult reduce(
            TaskContext context, int unusedNumber, Iterator<Serializable> direct, Iterator<Serializable> relayed)
            throws IOException {
        List<Source> sources = newSources();
        try (PayloadFetcher fetcher =
                new PayloadFetcher(captures.stream().map(Capture::file).toList())) {
            return context.write(
                    sources,
                    sinks -> use.consume(sinks, consumer -> new Merge(sources, fetcher, consumer, relayed)
                            .run(new MergedSummaries(direct, captures))));
        }
    }

    private List<Source> newSources() {
        return captures.stream()
                .map(capture -> new Source(capture.sourceId(), capture.startOffset()))
                .toList();
    }

    /** Puts the relay's packets back among the others. */
    private static final class Merge {
        private final List<Source> sources;
        private final Summaries.Fetcher fetcher;
        private final PacketConsumer consumer;
        private final Iterator<Serializable> relayed;
        private final PacketBatch batch = new PacketBatch();
        private @Nullable Released waiting;

        Merge(
                List<Source> sources,
                Summaries.Fetcher fetcher,
                PacketConsumer consumer,
                Iterator<Serializable> relayed) {
            this.sources = sources;
            this.fetcher = fetcher;
            this.consumer = consumer;
            this.relayed = relayed;
            this.waiting = relayed.hasNext() ? (Released) relayed.next() : null;
        }

        void run(MergedSummaries direct) {
            for (MergedSummaries.Next next = direct.next(); next != null; next = direct.next()) {
                releaseUpTo(next.place());
                pass(next.in());
            }
            releaseUpTo(Place.END);
            consumer.flush().join();
        }

        private void releaseUpTo(Place place) {
            while (waiting != null && !waiting.place().isAfter(place)) {
                if (waiting.summaries() instanceof Counted counted) {
                    sources.forEach(source ->
                            source.add(requireNonNull(counted.accounts().get(source.id()))));
                } else {
                    for (ByteBuffer in = ByteBuffer.wrap((byte[]) waiting.summaries()); in.hasRemaining(); ) {
                        pass(in);
                    }
                }
                waiting = relayed.hasNext() ? (Released) relayed.next() : null;
            }
        }

        private void pass(ByteBuffer in) {
            Packet packet = batch.append();
            Summaries.read(in, packet, sources, fetcher);
            consumer.accept(packet);
            if (batch.size() == FLUSH_PACKETS) {
                consumer.flush().join();
                batch.clear();
            }
        }
    }
}
