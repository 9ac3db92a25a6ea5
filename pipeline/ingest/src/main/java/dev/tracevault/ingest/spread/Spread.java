package dev.tracevault.ingest.spread;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.Blocks;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.ExporterStates;
import dev.tracevault.ingest.IngestOptions;
import dev.tracevault.ingest.Recognised;
import dev.tracevault.ingest.input.Fingerprint;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.input.OversizeException;
import dev.tracevault.ingest.input.PinnedFile;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.LentFileKeys;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.SealedHeader;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import java.io.IOException;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One ingest's work on a cluster. Tasks first survey every input, which gives the driver what it needs to plan; then they
 * write rows into the transaction's staging area.
 */
public final class Spread {
    /** Looks at a piece in a task. */
    interface Surveyor<S> extends Serializable {
        S survey(Content content, Piece piece) throws IOException;
    }

    /** An input's pieces, each with its survey. */
    record Surveyed<S>(List<Piece> pieces, List<S> surveys) {}

    private record Both<S>(S survey, SharedInput.Sums sums) implements Serializable {}

    private record Job<S>(Piece piece, Surveyor<S> surveyor) implements Serializable, Tasks.Located {
        @Override
        public List<String> hosts() {
            return piece.hosts();
        }

        S run(LentFileKeys keys) throws IOException {
            try (OpenContent content = piece.file().open(keys)) {
                return surveyor.survey(content, piece);
            } catch (OversizeException e) {
                throw new TracevaultException(piece.file().place() + ": " + e.reason(), e);
            }
        }

        Both<S> runWithSums(LentFileKeys keys) throws IOException {
            return new Both<>(
                    run(keys),
                    new Job<>(piece, (content, part) -> SharedInput.Sums.of(content, part.from(), part.to()))
                            .run(keys));
        }
    }

    final Tasks tasks;
    final Kit kit;
    final IngestOptions options;

    final ExporterStates exporterStates;

    private final Transaction transaction;

    public Spread(
            Tasks tasks, Vault vault, Transaction transaction, IngestOptions options, ExporterStates exporterStates) {
        this.exporterStates = exporterStates;
        this.tasks = tasks;
        this.transaction = transaction;
        this.options = options;
        this.kit = new Kit(new LentFileKeys(), vault.grantWriting(), transaction.stagingId(), options.sensor());
    }

    /** The same input, with content that only tasks read. */
    public Recognised share(Recognised recognised) throws IOException {
        Input input = recognised.input();
        if (!input.isRepeatable()) {
            throw new TracevaultException("a cluster cannot read " + input.name()
                    + ", which is a pipe; save it first, or use --engine local");
        }
        PinnedFile pinned = input.file().orElseThrow();
        try (RandomInput stored = pinned.open();
                OpenContent content = input.open(bytes -> {})) {
            long bytes = stored.size();
            boolean isSealed =
                    SealedHeader.isAtStartOf(stored.read(0, (int) Math.min(bytes, SealedHeader.MAGIC_BYTES)));
            if (isSealed) {
                SealedFile opened = SealedFile.open(stored, options.sealedKeys());
                kit.inputKeys().add(opened.parts());
                bytes = opened.size();
            }
            SharedFile file = new SharedFile(
                    input.fullName(), bytes, isSealed, content.size() == Content.UNKNOWN_SIZE, pinned.marks());
            return recognised.readFrom(new SharedInput(input, file, this));
        }
    }

    /** Surveys all the inputs in one job, and gives each its checksums. */
    <S extends Serializable> Map<Input, Surveyed<S>> surveyAll(
            List<Recognised> inputs, Predicate<Recognised> splits, Function<Recognised, Surveyor<S>> surveyors) {
        Map<Input, List<Piece>> pieces = new LinkedHashMap<>();
        List<Job<S>> jobs = new ArrayList<>();
        for (Recognised input : inputs) {
            List<Piece> own = piecesOf(((SharedInput) input.input()).file, splits.test(input));
            Surveyor<S> surveyor = surveyors.apply(input);
            own.forEach(piece -> jobs.add(new Job<>(piece, surveyor)));
            pieces.put(input.input(), own);
        }
        Iterator<Both<S>> results = tasks.map(kit.inputKeys(), jobs, (keys, job) -> job.runWithSums(keys))
                .iterator();
        Map<Input, Surveyed<S>> surveyed = new HashMap<>();
        pieces.forEach((input, own) -> {
            List<Both<S>> both =
                    Stream.generate(results::next).limit(own.size()).toList();
            ((SharedInput) input).setSums(both.stream().map(Both::sums).toList());
            surveyed.put(
                    input, new Surveyed<>(own, both.stream().map(Both::survey).toList()));
        });
        return surveyed;
    }

    <S extends Serializable> List<S> survey(List<Piece> pieces, Surveyor<S> surveyor) {
        return tasks.map(
                kit.inputKeys(),
                pieces.stream().map(piece -> new Job<>(piece, surveyor)).toList(),
                (keys, job) -> job.run(keys));
    }

    /** Adds the tasks' files to the commit, their counts to the sources, and what they learned to the exporters' state. */
    void adopt(List<Written> results, List<Source> sources) {
        for (Written written : results) {
            transaction.adopt(written.files());
            exporterStates.update(written.state());
            sources.stream()
                    .filter(source -> written.accounts().containsKey(source.id()))
                    .forEach(source ->
                            source.add(requireNonNull(written.accounts().get(source.id()))));
        }
    }

    private List<Piece> piecesOf(SharedFile file, boolean splits) {
        Path path = Places.of(file.place());
        try {
            long unit = file.isSealed() ? SealOptions.PART_BYTES : Fingerprint.CHUNK_BYTES;
            long step =
                    splits && !file.isCompressed() ? Math.max(1, tasks.splitBytes(path) / unit) * unit : Long.MAX_VALUE;
            LongFunction<List<String>> hosts = Blocks.hostsOf(path);
            List<Piece> pieces = new ArrayList<>();
            long from = 0;
            for (; file.bytes() - from > step; from += step) {
                pieces.add(new Piece(file, from, from + step, hosts.apply(from)));
            }
            pieces.add(new Piece(file, from, Long.MAX_VALUE, hosts.apply(from)));
            return pieces;
        } catch (IOException e) {
            throw FileErrors.cannot("read", path, e);
        }
    }
}
