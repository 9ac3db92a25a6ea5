package dev.tracevault.ingest.replace;

import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.replace.SourceRow.Family;
import dev.tracevault.model.Source;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.Snapshot;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Tells the user what a replacement did, or did not do, beyond swapping one source's rows. */
record ReplaceHints(Snapshot before, Originals originals, Set<Long> replacedIds) {
    void addTo(InputOutcome outcome, Match match, List<SourceRow> followed) {
        Source source = outcome.source();
        if (!followed.isEmpty()) {
            source.hint(
                    "it takes the place of what collect --follow had stored of it. A collector that still follows it needs the same options");
            if (match.parts().isEmpty()) {
                return;
            }
        }
        if (match.parts().isEmpty()) {
            source.hint("the vault had no source with this content, so it was ingested and nothing was replaced");
            List<SourceRow> namesakes = originals.all().stream()
                    .filter(other -> match.input().input().file().isPresent()
                            && !other.known().isLive())
                    .filter(other ->
                            other.known().name().equals(outcome.identity().name()))
                    .toList();
            if (!namesakes.isEmpty()) {
                source.hint("other content under this name stays until 'tracevault forget --source ID' removes it: "
                        + SourceRow.describe(namesakes));
            }
            return;
        }
        if (!match.first().options().isRecorded() && match.first().family() != Family.LOG) {
            source.hint(
                    "its earlier options were not recorded; if it needs --keep-duplicates or --sampling-rate, replace it again with them");
        }
        if (match.isEdited()) {
            source.hint("the file has been edited since it was ingested, and its rows now follow the new content");
        }
        if (match.parts().size() > 1) {
            source.hint(
                    "it was stored in " + match.parts().size() + " parts, which are now the one source " + source.id());
        }
        Set<Long> ids = SourceRow.idsOf(match.parts());
        List<SourceRow> sharing = originals.all().stream()
                .filter(other -> !replacedIds.contains(other.id()))
                .filter(other -> !other.options().equals(outcome.identity().options()))
                // No option changes the rows of a log whose times are complete.
                .filter(other -> other.family() != Family.LOG
                        || other.chosenZone() != null
                        || !other.options().isRecorded())
                .filter(other -> other.continues(match.last())
                        || !Collections.disjoint(other.known().holderIds(), ids)
                        || match.parts().stream()
                                .anyMatch(part -> part.known().holderIds().contains(other.id())))
                .toList();
        if (!sharing.isEmpty()) {
            source.hint("if they need the same options, also replace the sources that it shares records with: "
                    + SourceRow.describe(sharing));
        }
        if (Rebuild.hasForgotten(before)) {
            source.hint(
                    "it was read whole, so any of its rows that 'forget' had removed are back; run that again if need be");
        }
        if (before.changesSince(0).stream()
                .anyMatch(range -> range.cause() == ChangedRange.Cause.EXPIRED
                        && range.span()
                                .overlaps(match.first().span().with(match.last().span())))) {
            source.hint("it was read whole, so any of its rows that had expired are back until the next 'expire'");
        }
    }
}
