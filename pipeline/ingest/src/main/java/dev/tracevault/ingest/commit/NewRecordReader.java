package dev.tracevault.ingest.commit;

import dev.tracevault.ingest.commit.InputReport.Status;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.ChunkSum;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives a decoder only the part of an input that the vault does not hold yet. */
public final class NewRecordReader {
    /** Decodes an input that has new records. */
    public interface Decoding {
        /** Returns the input itself, or a copy to read in its place. */
        Input readable() throws IOException;

        void decode(Input readable, Source source, Content content);
    }

    private final SourceIndex index;
    private final IngestOptions options;
    private final Executor executor;
    private final LongConsumer progress;

    public NewRecordReader(SourceIndex index, IngestOptions options, Executor executor, LongConsumer progress) {
        this.index = index;
        this.options = options;
        this.executor = executor;
        this.progress = progress;
    }

    /**
     * Compares the input with the known sources, and decodes what is new. After an {@code IOException}, no record has
     * been read.
     */
    public InputOutcome read(Recognised recognised, Decoding decoder) throws IOException {
        Input input = recognised.input();
        byte[] head = input.head();
        Predicate<String> isSameKind =
                stored -> recognised.format().isSameKind(stored, recognised.kind(), options.decoding());
        List<KnownSource> candidates = index.startingLike(head, isSameKind);
        List<KnownSource> suspects = new ArrayList<>();
        if (head.length < Input.HEAD_BYTES) {
            suspects.addAll(
                    index.longerWithLead(KnownSource.leadSum(head, recognised.startMicros()), head.length, isSameKind));
        }
        // A pipe cannot be compared first and read afterwards. We assume that it continues the source that it starts
        // like, and check that once it has been read.
        Optional<KnownSource> earlier = candidates.stream().findFirst().filter(any -> !options.allowOverlap());
        if (input.isRepeatable() && !candidates.isEmpty()) {
            try (OpenContent content = open(input, candidates, bytes -> {})) {
                earlier = longestPrefix(content, candidates);
                if (earlier.isPresent()
                        && earlier.get().damage() == null
                        && isShorterThan(content, earlier.get().size() + 1)) {
                    return unread(recognised, earlier.get(), List.of());
                }
                long matched = earlier.map(KnownSource::size).orElse(0L);
                candidates.stream()
                        .filter(known -> known.size() > matched
                                && (known.damage() != null || isShorterThan(content, known.size())))
                        .forEach(suspects::add);
            }
        }
        if (!suspects.isEmpty() && !options.allowOverlap()) {
            return overlapping(recognised, suspects.get(0));
        }
        return decode(recognised, head, candidates, earlier, decoder);
    }

    private InputOutcome decode(
            Recognised recognised,
            byte[] head,
            List<KnownSource> candidates,
            Optional<KnownSource> earlier,
            Decoding decoder)
            throws IOException {
        Input input = recognised.input();
        long startOffset = earlier.map(KnownSource::endOffset).orElse(0L);
        Source source = new Source(index.newId(recognised.startMicros(), startOffset), startOffset);
        earlier.ifPresent(known -> source.continueFrom(known.id()));
        Input readable = decoder.readable();
        Fingerprint whole;
        try (OpenContent content = open(readable, candidates, progress)) {
            decoder.decode(readable, source, content);
            whole = content.whole(executor);
            if (!input.isRepeatable()
                    && earlier.isPresent()
                    && !longestPrefix(content, candidates).equals(earlier)) {
                if (source.records() == 0) {
                    return overlapping(recognised, earlier.get());
                }
                throw new TracevaultException(
                        input.name() + " starts like the source "
                                + earlier.get().name()
                                + " but then differs; nothing was committed. To count the records that they share twice, add --allow-overlap");
            }
        }
        Fingerprint stored = source.damage() != null && readable.isRepeatable()
                ? upToDamage(readable, source).orElse(whole)
                : whole;
        KnownSource identity = new KnownSource(
                source.id(),
                input.fullName(),
                recognised.kind(),
                KnownSource.leadSum(head, recognised.startMicros()),
                ChunkSum.of(head, 0, (int) Math.min(head.length, stored.size())),
                stored,
                whole.size(),
                source.endOffset(),
                source.hasRecords(),
                source.damage());
        List<String> hints = earlier.isEmpty() && !candidates.isEmpty()
                ? List.of("it starts like the source " + candidates.get(0).name()
                        + " but neither repeats nor continues it, so records in both now count twice")
                : List.of();
        if (statusOf(source) == Status.ALREADY_INGESTED) {
            return new InputOutcome(
                    input.name(), Status.ALREADY_INGESTED, source, earlier.orElseThrow(), hints, List.of());
        }
        return new InputOutcome(input.name(), statusOf(source), source, identity, hints, List.of());
    }

    /**
     * Returns the fingerprint of the bytes before the damage. The rows are written already, so a failure to read the
     * file again does not fail the ingest.
     */
    private Optional<Fingerprint> upToDamage(Input input, Source source) {
        try (OpenContent content = input.open(bytes -> {})) {
            content.expectPrefixes(List.of(source.endOffset()));
            return content.prefix(source.endOffset(), executor);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static OpenContent open(Input input, List<KnownSource> candidates, LongConsumer listener)
            throws IOException {
        OpenContent content = input.open(listener);
        content.expectPrefixes(candidates.stream()
                .flatMap(known -> Stream.of(known.size(), known.size() + 1))
                .toList());
        return content;
    }

    private Optional<KnownSource> longestPrefix(OpenContent content, List<KnownSource> longestFirst) {
        return longestFirst.stream()
                .filter(known -> content.prefix(known.size(), executor).equals(Optional.of(known.fingerprint())))
                .findFirst();
    }

    private boolean isShorterThan(OpenContent content, long size) {
        return content.prefix(size, executor).isEmpty();
    }

    private InputOutcome overlapping(Recognised recognised, KnownSource known) {
        return unread(
                recognised,
                known,
                List.of("nothing was added, as it looks like an earlier or a repaired copy of the source "
                        + known.name()
                        + "; to read it whole and count the records that they share twice, add --allow-overlap"));
    }

    private InputOutcome unread(Recognised recognised, KnownSource known, List<String> refusals) {
        progress.accept(Math.max(0, recognised.input().storedBytes()));
        List<String> hints = options.decoding().packets()
                        || options.sensor() != null
                        || !options.decoding().flows().samplingRates().isEmpty()
                ? List.of(
                        "its rows stay as they were first stored; to store it with other options, use another --vault")
                : List.of();
        return new InputOutcome(
                recognised.input().name(),
                Status.ALREADY_INGESTED,
                new Source(known.id(), known.endOffset()),
                known,
                hints,
                refusals);
    }

    private static Status statusOf(Source source) {
        if (source.startOffset() > 0) {
            return source.hasRecords() ? Status.GROWN : Status.ALREADY_INGESTED;
        }
        return source.endOffset() > 0 ? Status.NEW : Status.UNREADABLE;
    }
}
