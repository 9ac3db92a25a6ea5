package dev.tracevault.ingest.replace;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.commit.EvidenceKeeper;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.replace.ReadingPlanner.ReadingPlan;
import dev.tracevault.model.Source;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Carries evidence over from the sources that are replaced to the one that takes their place. */
record ReplacedEvidence(Transaction transaction, Originals originals, IngestOptions given) {
    /** A sealed file stays as it is, unless the log's times for it are now wrong or the input has grown. */
    void keep(ReadingPlan plan, InputOutcome outcome) {
        Source source = outcome.source();
        List<SourceRow> withEvidence = plan.match().parts().stream()
                .filter(part -> part.evidence() != null)
                .toList();
        Optional<SourceRow> whole = withEvidence.stream()
                .filter(part -> part.known().isLive()
                        || part.known().totalBytes() == outcome.identity().totalBytes())
                .findFirst();
        Recognised input = plan.item().input();
        for (SourceRow part : withEvidence) {
            StoredEvidence evidence = requireNonNull(part.evidence());
            if (whole.equals(Optional.of(part))
                    && evidence.file().span().equals(new Bounds(source.firstMicros(), source.lastMicros()))
                    && part.known().kind().equals(outcome.identity().kind())) {
                evidence.keepFor(source, transaction);
                withEvidence.stream().filter(other -> !other.equals(part)).forEach(this::dropEvidence);
                return;
            }
        }
        if (given.keepEvidence() || !withEvidence.isEmpty()) {
            Recognised original =
                    whole.flatMap(originals::ownEvidenceOf).map(input::readFrom).orElse(input);
            try {
                EvidenceKeeper.keep(transaction, original, source, given.threads());
            } catch (IOException e) {
                throw Rereader.unreadable(original.input(), e);
            }
            withEvidence.forEach(this::dropEvidence);
        }
    }

    private void dropEvidence(SourceRow source) {
        transaction.remove(List.of(requireNonNull(source.evidence()).file()));
    }
}
