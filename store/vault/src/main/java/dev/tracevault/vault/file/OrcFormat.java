package dev.tracevault.vault.file;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.VaultKeyProvider;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.mask.PseudonymMasks;
import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.policy.Mask;
import dev.tracevault.vault.policy.Masking;
import dev.tracevault.vault.policy.PolicyHistory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.text.SimpleDateFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcUtils;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.KeyProvider;
import org.apache.orc.impl.OrcCodecPool;
import org.apache.orc.impl.OrcTail;
import org.jspecify.annotations.Nullable;

/**
 * The settings with which a vault reads and writes ORC. Bloom filters stay off, because ORC builds them from the
 * plaintext of an encrypted column and stores them in clear.
 */
public final class OrcFormat {
    /** The most bytes that a writer buffers. Stripes are small so that a query can spread one file over its threads. */
    public static final long STRIPE_BYTES = 12 << 20;

    /** ORC's masks fail on larger batches. */
    public static final int BATCH_ROWS = 1024;

    /** A file is finished once it has this many rows, so that its times and its index say a lot about each of them. */
    public static final int STRIPE_ROWS = 512 * BATCH_ROWS;

    private static final int ROW_GROUP_ROWS = 16 * BATCH_ROWS;

    /** ORC compresses smaller chunks in wide tables, so that the buffers alone do not fill a stripe. */
    private static final int MAX_CHUNK_BYTES = 64 << 10;

    private static final int ZSTD_LEVEL = 1;

    private final Supplier<PolicyHistory> policies;
    private final VaultKeys keys;
    private final KeyProvider provider;
    private final boolean limitsStripes;

    /** {@code policies} is asked for each new file, so that a change of policy takes effect. */
    public OrcFormat(Supplier<PolicyHistory> policies, VaultKeys keys, Masking masking) {
        this(policies, keys, new VaultKeyProvider(keys, masking != Masking.NONE), true);
    }

    private OrcFormat(Supplier<PolicyHistory> policies, VaultKeys keys, KeyProvider provider, boolean limitsStripes) {
        this.policies = policies;
        this.keys = keys;
        this.provider = provider;
        this.limitsStripes = limitsStripes;
    }

    /**
     * A format that puts all rows into one stripe. A stripe's copy must stay one stripe, even if encrypting more
     * columns makes it larger.
     */
    public OrcFormat inSingleStripes() {
        return new OrcFormat(policies, keys, provider, false);
    }

    /** Initialises the parts of ORC and Hadoop that are slowest at their first use. Call it on a thread of its own. */
    public static void preload() throws IOException {
        // The first file system would parse Hadoop's XML defaults, for one setting that we do not use. This hides them.
        Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());
        OrcFile.readerOptions(Settings.INSTANCE).filesystem(OpenFileSystem.writingTo(OutputStream.nullOutputStream()));
        // ORC makes one of these for each column of times, and the first loads Java's locale data.
        new SimpleDateFormat("yyyy-MM-dd HH:mm:ss").format(0L);
        OrcUtils.convertTypeFromProtobuf(OrcUtils.getOrcTypes(schemaOf(List.of(Table.TS))), 0);
        OrcCodecPool.returnCodec(CompressionKind.ZSTD, OrcCodecPool.getCodec(CompressionKind.ZSTD));
    }

    public PolicyHistory policies() {
        return policies.get();
    }

    /** The schema that reads these columns, in this order, from any file; ORC matches them by name. */
    public static TypeDescription schemaOf(List<Column> columns) {
        TypeDescription schema = TypeDescription.createStruct();
        columns.forEach(column -> schema.addField(column.name(), typeOf(column.type())));
        return schema;
    }

    public Writer newWriter(Path file, OutputStream out, Table table, ColumnPolicy policy) throws IOException {
        OrcFile.WriterOptions options = OrcFile.writerOptions(
                        limitsStripes ? Settings.INSTANCE : Settings.SINGLE_STRIPE)
                .fileSystem(OpenFileSystem.writingTo(out))
                .setSchema(encryptedSchemaOf(table, policy))
                .setKeyProvider(provider)
                .memory(new FixedMemory())
                .stripeSize(limitsStripes ? STRIPE_BYTES : Integer.MAX_VALUE)
                .rowIndexStride(ROW_GROUP_ROWS)
                // This version's simpler run-length encoding is much quicker to write, and zstd makes up the difference
                // in size.
                .version(OrcFile.Version.V_0_11)
                .blockPadding(false)
                .compress(CompressionKind.ZSTD)
                .bufferSize(MAX_CHUNK_BYTES)
                .directEncodingColumns(columnsWithoutDictionary(table))
                .useUTCTimestamp(true)
                .setProlepticGregorian(true);
        PseudonymMasks.WriterFactory writer = () -> OrcFile.createWriter(OpenFileSystem.nameOf(file), options);
        return policy.hasPseudonyms()
                ? PseudonymMasks.withKey(keys.newest(KeyNames.PSEUDONYMS), writer)
                : writer.create();
    }

    /** Whether a file with this many rows should be finished. */
    public boolean isFull(long rows) {
        return limitsStripes && rows >= STRIPE_ROWS;
    }

    /** Whether rows that belong together may be divided among several files. */
    public boolean mayEndEarly() {
        return limitsStripes;
    }

    public AppendixWriter newAppendixWriter(OutputStream out, long offset, Table table, ColumnPolicy policy) {
        return new AppendixWriter(out, offset, keys, policy, table);
    }

    public Appendix openAppendix(DataFile file, Path path, RandomInput input) {
        return new Appendix(file, path, input, keys);
    }

    /** Opens a file with ORC. Its tail (the footer and metadata) is read, unless a cached one is given. */
    public ParsedFile parse(Path file, CheckedFile content, @Nullable OrcTail tail) throws IOException {
        OrcFile.ReaderOptions options = OrcFile.readerOptions(Settings.INSTANCE)
                .filesystem(OpenFileSystem.readingFrom(content))
                .maxLength(content.size())
                .orcTail(tail)
                .setKeyProvider(provider)
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true);
        Reader reader = OrcFile.createReader(OpenFileSystem.nameOf(file), options);
        return new ParsedFile(reader, options.getOrcTail());
    }

    private static TypeDescription encryptedSchemaOf(Table table, ColumnPolicy policy) {
        TypeDescription schema = schemaOf(table.columns());
        for (Column column : table.columns()) {
            policy.keyName(table.name(), column).ifPresent(keyName -> schema.getChildren()
                    .get(column.index())
                    .setAttribute(TypeDescription.ENCRYPT_ATTRIBUTE, keyName)
                    .setAttribute(
                            TypeDescription.MASK_ATTRIBUTE,
                            policy.mask(table.name(), column) == Mask.PSEUDONYM ? PseudonymMasks.NAME : "nullify"));
        }
        return schema;
    }

    /**
     * The text columns to write without a dictionary, which makes writing addresses four times slower. The sensor keeps
     * its dictionary, as it is constant within a file.
     */
    public static String columnsWithoutDictionary(Table table) {
        return table.columns().stream()
                .filter(column -> column.type() == ColumnType.TEXT && !column.equals(Table.SENSOR))
                // ORC takes these columns by name. A column whose name ORC cannot parse just keeps its dictionary.
                .map(Column::name)
                .collect(Collectors.joining(","));
    }

    private static TypeDescription typeOf(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> TypeDescription.createBoolean();
            case INTEGER -> TypeDescription.createInt();
            case BIGINT -> TypeDescription.createLong();
            case DOUBLE -> TypeDescription.createDouble();
            case TEXT -> TypeDescription.createString();
            case TIMESTAMP -> TypeDescription.createTimestamp();
        };
    }

    public record ParsedFile(Reader reader, OrcTail tail) {}

    /** These constants have a class of their own so that Hadoop is loaded only when a file is opened. */
    private static final class Settings {

        static final Configuration INSTANCE = withStripeRows(STRIPE_ROWS);

        static final Configuration SINGLE_STRIPE = withStripeRows(Integer.MAX_VALUE);

        private static Configuration withStripeRows(int rows) {
            // Leave out Hadoop's defaults, whose XML is slow to parse.
            Configuration settings = new Configuration(false);
            OrcConf.COMPRESSION_ZSTD_LEVEL.setInt(settings, ZSTD_LEVEL);
            OrcConf.STRIPE_ROW_COUNT.setInt(settings, rows);
            OrcConf.ROWS_BETWEEN_CHECKS.setInt(settings, BATCH_ROWS);
            return settings;
        }
    }

    /**
     * A memory manager that does nothing, as the pool of writers already bounds memory. ORC's own is global, and would
     * keep abandoned writers forever.
     */
    private static final class FixedMemory implements MemoryManager {
        @Override
        public void addWriter(org.apache.hadoop.fs.Path path, long requestedBytes, Callback callback) {}

        @Override
        public void removeWriter(org.apache.hadoop.fs.Path path) {}

        @Override
        @Deprecated
        public void addedRow(int rows) {}
    }
}
