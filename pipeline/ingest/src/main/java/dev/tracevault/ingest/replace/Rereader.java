package dev.tracevault.ingest.replace;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.commit.NewRecordReader;
import dev.tracevault.ingest.format.Driver;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes inputs in place of stored sources.
 *
 * @param drivers makes the driver for one set of options
 * @param isLocal whether the drivers run on this machine, and so can read evidence
 */
public record Rereader(
        BiFunction<IngestCommit, IngestOptions, Driver> drivers,
        Executor workers,
        int threads,
        LongConsumer progress,
        boolean isLocal) {
    /**
     * An input to decode.
     *
     * @param source takes its rows; null for an input that the vault does not know
     * @param stored the sources that it stands for
     */
    record Item(Recognised input, @Nullable Source source, List<SourceRow> stored, boolean isContext) {
        Item(Recognised input, @Nullable Source source, List<SourceRow> stored) {
            this(input, source, stored, false);
        }

        /** A flow export whose rows stay. It is read only for its templates and running totals. */
        static Item context(Recognised input, SourceRow stored) {
            long end = stored.known().isLive()
                    ? input.input().storedBytes()
                    : stored.known().endOffset();
            return new Item(input, new Source(stored.id(), end), List.of(stored), true);
        }
    }

    /**
     * Decodes the items as one stream.
     *
     * @param recorded the options that {@code sources} is to show
     * @param effective the same, with the zone and the year that the decoders are to use
     */
    Map<Item, InputOutcome> read(
            IngestCommit commit, List<Item> items, IngestOptions recorded, IngestOptions effective) {
        items.stream()
                .flatMap(item -> item.stored().stream())
                .mapToLong(source -> source.span().first())
                .min()
                .ifPresent(commit.exporterStates()::withholdCountsFrom);
        IdentityHashMap<Input, Item> byInput = new IdentityHashMap<>();
        items.forEach(item -> byInput.put(item.input().input(), item));
        List<Recognised> inputs =
                new ArrayList<>(items.stream().map(Item::input).toList());
        Recognised.putInOrder(inputs);

        Driver driver = drivers.apply(commit, effective);
        NewRecordReader reader = new NewRecordReader(commit, recorded, workers, progress);
        List<Recognised> prepared = driver.prepare(inputs, (input, failure) -> {
            throw unreadable(input.input(), failure);
        });
        Map<Item, InputOutcome> outcomes = new LinkedHashMap<>();
        for (int index = 0; index < inputs.size(); index++) {
            Item item = requireNonNull(byInput.get(inputs.get(index).input()));
            InputOutcome outcome = read(reader, driver, prepared.get(index), item.source());
            if (!item.isContext()) {
                InputOutcome kept = item.stored().isEmpty()
                        ? outcome
                        : outcome.inPlaceOf(
                                item.stored().get(0).known(),
                                item.input().input().file().isPresent());
                commit.add(kept);
                outcomes.put(item, kept);
            }
        }
        driver.finish();
        return outcomes;
    }

    static TracevaultException unreadable(Input input, IOException failure) {
        return new TracevaultException(
                input.name() + ": " + InputFinder.explain(failure) + ". Nothing was changed", failure);
    }

    private static InputOutcome read(NewRecordReader reader, Driver driver, Recognised input, @Nullable Source source) {
        NewRecordReader.Decoding decoding = new NewRecordReader.Decoding() {
            @Override
            public Input readable(boolean isReadTwice) {
                return input.input();
            }

            @Override
            public void decode(Input readable, Source into, Content content) {
                driver.read(input, into, content);
            }
        };
        try {
            return source == null ? reader.read(input, decoding) : reader.readAgain(input, source, decoding);
        } catch (IOException e) {
            throw unreadable(input.input(), e);
        }
    }
}
