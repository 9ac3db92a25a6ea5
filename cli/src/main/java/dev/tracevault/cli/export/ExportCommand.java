package dev.tracevault.cli.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FilterOptions;
import dev.tracevault.cli.options.GeoOption;
import dev.tracevault.cli.options.MaskOptions;
import dev.tracevault.cli.options.OutputFiles;
import dev.tracevault.cli.options.ThreadsOption;
import dev.tracevault.cli.options.TimeOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.cli.output.Units;
import dev.tracevault.cli.shell.Script;
import dev.tracevault.filesystem.Places;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ScopeComment;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.query.internal.duckdb.ExportSettings;
import dev.tracevault.query.internal.text.ResultWriter;
import dev.tracevault.seal.internal.files.OutputTarget;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.view.Pseudonymisation;
import dev.tracevault.vault.view.QueryScope;
import dev.tracevault.vault.view.Views;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Write a table, or a query's rows, to a Parquet, CSV, TSV or JSON Lines file.")
public final class ExportCommand implements Subcommand {
    private static final String PARQUET = "parquet";
    private static final Map<String, Format> TEXT_FORMATS = Map.of(
            "csv", Format.CSV, "tsv", Format.TSV, "jsonl", Format.JSON, "ndjson", Format.JSON, "json", Format.JSON);

    @Parameters(
            arity = "0..1",
            paramLabel = "QUERY",
            description = "Such as \"SELECT ts, src_ip, bytes FROM traffic\".")
    private @Nullable String query;

    @Option(names = "--table", paramLabel = "NAME", description = "Write this table, instead of a query's rows.")
    private @Nullable String table;

    @Option(
            names = {"-o", "--out"},
            required = true,
            paramLabel = "FILE",
            description = "Where to write. Its name ends in .parquet, .csv, .tsv or .jsonl.")
    private String out = "";

    @Option(names = "--force", description = "Overwrite FILE if it exists.")
    private boolean force;

    @Mixin
    private PseudonymOptions pseudonyms;

    @Mixin
    private TimeOptions times;

    @Mixin
    private FilterOptions filters;

    @Mixin
    private VaultOption vault;

    @Mixin
    private MaskOptions masks;

    @Mixin
    private GeoOption geo;

    @Mixin
    private ThreadsOption threads;

    /** What an export has to run. */
    private record Job(
            Vault vault,
            String sql,
            TimeRange range,
            @Nullable Pseudonymisation pseudonymisation) {}

    private final List<String> notes = new ArrayList<>();

    @Override
    public int run(Console console) throws IOException {
        String extension = out.substring(out.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        if (!out.contains(".") || !(extension.equals(PARQUET) || TEXT_FORMATS.containsKey(extension))) {
            throw new UsageException(
                    "the name of --out chooses the format, and must end in .parquet, .csv, .tsv or .jsonl");
        }
        if ((query == null) == (table == null)) {
            throw new UsageException("give either a query or --table NAME");
        }
        pseudonyms.check();
        if (pseudonyms.isWanted() && geo.isGiven()) {
            throw new UsageException("--geo cannot go with --pseudonymise, as a pseudonym has no country or AS number");
        }
        Scope scope = filters.scope(times.range());
        OutputTarget.ToPath output = (OutputTarget.ToPath) OutputFiles.named(console, out, force);
        if (extension.equals(PARQUET) && !Places.isLocal(output.path())) {
            throw new UsageException("Parquet can be written only to a local file");
        }
        Vault opened = vault.open(console, masks.value());
        requireOutside(vault.folder(console), output.path());
        Job job = new Job(opened, sqlIn(scope, opened), scope.range(), pseudonyms.open(output.path()));

        Format format = TEXT_FORMATS.get(extension);
        long rows = format == null
                ? output.writeSecretByName(draft -> writeParquet(console, job, draft))
                : output.write(true, destination -> writeText(console, job, format, destination.at(0)));
        console.tell("Wrote " + Units.count(rows, "row") + " to " + out + ".");
        notes.forEach(console::tell);
        if (job.pseudonymisation() != null) {
            pseudonyms.report(console, job.pseudonymisation());
        }
        return ExitStatus.ofAnswer(notes);
    }

    /** A file in the vault would hold its rows in clear, or replace one of the vault's own. */
    private static void requireOutside(Path vaultFolder, Path output) {
        if (resolved(output).startsWith(resolved(vaultFolder))) {
            throw new UsageException(output + " is inside the vault; name a file outside it");
        }
    }

    /** Follows the links in the part of a path that exists. */
    private static Path resolved(Path path) {
        Path absolute = path.toAbsolutePath();
        try {
            return Places.isLocal(path) ? absolute.toRealPath() : absolute.normalize();
        } catch (IOException e) {
            Path parent = absolute.getParent();
            return parent == null ? absolute : resolved(parent).resolve(absolute.getFileName());
        }
    }

    /** Returns the query, with the scope's filters in its comment. */
    private String sqlIn(Scope scope, Vault opened) {
        String sql = table == null ? oneStatement(requireNonNull(query)) : "SELECT * FROM " + quoted(table, opened);
        for (Field field : scope.fields()) {
            if (!Views.canApply(field, sql)) {
                throw new UsageException(
                        (table == null ? "the query's tables" : table) + " cannot be filtered by --" + field);
            }
        }
        return scope.selectors().isEmpty() ? sql : ScopeComment.prepend(new QueryScope(scope, false, 0, null), sql);
    }

    private static String oneStatement(String script) {
        List<String> statements = Script.parse(script).statements();
        if (statements.size() != 1) {
            throw new UsageException("export takes one query, but this has " + statements.size());
        }
        return statements.get(0);
    }

    private static String quoted(String name, Vault opened) {
        List<String> names =
                Views.shownFor(opened.snapshot()).stream().map(Table::name).toList();
        if (!names.contains(name.toLowerCase(Locale.ROOT))) {
            throw new UsageException("there is no table '" + name + "'; the tables are " + String.join(", ", names));
        }
        return SqlText.identifier(name.toLowerCase(Locale.ROOT));
    }

    private long writeParquet(Console console, Job job, Path draft) {
        try (EmbeddedEngine engine = openEngine(console, job, draft);
                ProgressMeter unused = ProgressMeter.ofFraction(console, "Exporting", engine::progress);
                QueryResult count = engine.copyToParquet(job.sql(), job.range())) {
            count.next();
            notes.addAll(count.notes());
            return (Long) requireNonNull(count.value(0));
        }
    }

    private long writeText(Console console, Job job, Format format, OutputStream file) throws IOException {
        try (EmbeddedEngine engine = openEngine(console, job, null);
                ProgressMeter unused = ProgressMeter.ofFraction(console, "Exporting", engine::progress);
                QueryResult result = engine.query(job.sql(), job.range())) {
            Writer text = new BufferedWriter(new OutputStreamWriter(file, UTF_8));
            ResultWriter writer = format.open(text, result.columns());
            long rows = 0;
            for (; result.next(); rows++) {
                writer.row(result.values());
            }
            writer.finish();
            text.flush();
            notes.addAll(result.notes());
            return rows;
        }
    }

    private EmbeddedEngine openEngine(Console console, Job job, @Nullable Path parquetFile) {
        // The country or AS number of a pseudonym would be wrong, so the functions that look those up fail instead.
        GeoDatabases databases = pseudonyms.isWanted() ? GeoDatabases.NONE : GeoDatabases.open(geo.files(console));
        return EmbeddedEngine.open(
                job.vault(), threads.count(), databases, new ExportSettings(job.pseudonymisation(), parquetFile));
    }
}
