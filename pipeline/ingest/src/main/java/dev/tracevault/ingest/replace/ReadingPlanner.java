package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.LogZone;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.replace.Rereader.Item;
import dev.tracevault.ingest.replace.SourceRow.Family;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/**
 * Chooses the options with which an input replaces its sources.
 *
 * @param resetsOptions whether an option that is not given takes its default, and not its stored value
 */
record ReadingPlanner(Vault vault, Snapshot before, IngestOptions given, boolean resetsOptions) {
    /**
     * An input, recognised under the options that it is to be read with.
     *
     * @param recorded the options that {@code sources} is to show
     * @param effective the same, with the zone and the year that the decoder is to use
     */
    record ReadingPlan(Match match, Item item, IngestOptions recorded, IngestOptions effective) {}

    /** {@code followed} are the collector's sources that the input replaces too. */
    ReadingPlan plan(Match match, List<SourceRow> followed) {
        if (match.parts().isEmpty()) {
            return planNew(match, followed);
        }
        SourceRow first = match.first();
        IngestOptions recorded = resetsOptions ? given : withStoredOptions(match);
        if (first.known().isLive()) {
            recorded = recorded.withDecoding(
                    recorded.decoding().readingCapturesAsFlows(first.options().asFlows()));
        }
        List<SourceRow> stored = Stream.concat(Stream.of(first), match.parts().stream())
                .distinct()
                .toList();
        Item item = new Item(recognise(match.last(), match, recorded), new Source(first.id(), 0), stored);
        return new ReadingPlan(match, item, recorded, effective(first, recorded));
    }

    /** A file that was only followed keeps the sensor, the zone and the year that the collector gave it. */
    private ReadingPlan planNew(Match match, List<SourceRow> rolls) {
        if (rolls.isEmpty()) {
            return new ReadingPlan(match, new Item(match.input(), null, List.of()), given, given);
        }
        SourceRow last = rolls.get(rolls.size() - 1);
        IngestOptions recorded = resetsOptions ? given : last.options().under(given);
        return new ReadingPlan(
                match,
                new Item(recognise(last, match, recorded), null, List.of()),
                recorded,
                effective(last, recorded));
    }

    private IngestOptions effective(SourceRow source, IngestOptions recorded) {
        // A guess that had a reason is kept, as that reason, such as the machine or a sibling file, may be gone.
        LogZone chosen = source.chosenZone();
        ZoneId zone = recorded.decoding().localTimes().zone();
        if (zone == null && !resetsOptions && chosen != null && chosen.basis() != LogZone.Basis.DEFAULT) {
            zone = chosen.zone();
        }
        // A stored --year was that of the oldest log of its ingest, so the year comes from the source's own times.
        return recorded.withTimes(given.decoding().localTimes().year(), zone);
    }

    private static Recognised recognise(SourceRow last, Match match, IngestOptions options) {
        Input input = match.input().input();
        try {
            return last.recognise(last.dated(input, Long.MAX_VALUE), options.decoding());
        } catch (IOException e) {
            throw Rereader.unreadable(input, e);
        }
    }

    private IngestOptions withStoredOptions(Match match) {
        IngestOptions options = given;
        List<SourceRow> chain = match.chain();
        for (int part = chain.size() - 1; part >= 0; part--) {
            options = chain.get(part).options().under(options);
        }
        boolean hadPackets =
                chain.stream().anyMatch(part -> !part.options().isRecorded() && part.family() == Family.TRAFFIC)
                        && Deletion.ofSources(vault, Packets.TABLE, before.files(Packets.TABLE), SourceRow.idsOf(chain))
                                        .rows()
                                > 0;
        return hadPackets ? options.withDecoding(options.decoding().withPackets()) : options;
    }
}
