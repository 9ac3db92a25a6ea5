package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.ADDRESS;
import static dev.tracevault.vault.Samples.LABEL;
import static dev.tracevault.vault.Samples.NEW_YEAR_MICROS;
import static dev.tracevault.vault.Samples.NUMBER;
import static dev.tracevault.vault.Samples.TABLE;
import static dev.tracevault.vault.Samples.USER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.impl.RecordReaderImpl;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class EncryptionTest {
    private static final String ZSTD_MAGIC = new String(HexFormat.of().parseHex("28b52ffd"), ISO_8859_1);

    @TempDir
    Path home;

    private Vault vault;
    private List<DataFile> files;

    @BeforeEach
    void fillVault() {
        vault = Samples.vault(home);
        try (Transaction transaction = vault.begin(null)) {
            RowWriter writer = transaction.newSink().writer(TABLE);
            for (int row = 0; row < 20_000; row++) {
                writer.begin(NEW_YEAR_MICROS + row, 1);
                writer.setLong(NUMBER, row);
                writer.setText(LABEL, "visible-" + row);
                writer.setText(ADDRESS, "198.51.100." + row % 256);
                writer.setText(USER, "secret-user-" + row);
                writer.end();
            }
            Samples.commit(transaction);
        }
        files = vault.snapshot().files(TABLE);
    }

    @Test
    void noProtectedValueIsInTheVaultEvenWithCompressionUndone() throws IOException {
        StringBuilder everything = new StringBuilder();
        for (Path file : Samples.filesUnder(vault.folder())) {
            everything.append(withZstdChunksExpanded(Files.readAllBytes(file)));
        }

        assertThat(everything.indexOf("visible-12345visible-12346"))
                .as("a clear column")
                .isPositive();
        assertThat(everything.indexOf("198.51.100")).as("an address").isNegative();
        assertThat(everything.indexOf("secret-user")).as("a user name").isNegative();
    }

    @Test
    void aStockOrcReaderSeesNullInProtectedColumnsAndNoBloomFilter() throws IOException {
        org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(
                vault.folder().resolve(files.get(0).path()).toUri());
        long seen = 0;
        try (Reader reader = OrcFile.createReader(path, OrcFile.readerOptions(new Configuration()));
                RecordReader rows = reader.rows()) {
            assertThat(((RecordReaderImpl) rows)
                            .readStripeFooter(reader.getStripes().get(0))
                            .getStreamsList())
                    .extracting(OrcProto.Stream::getKind)
                    .contains(OrcProto.Stream.Kind.ENCRYPTED_DATA)
                    .doesNotContain(OrcProto.Stream.Kind.BLOOM_FILTER, OrcProto.Stream.Kind.BLOOM_FILTER_UTF8);
            VectorizedRowBatch batch = reader.getSchema().createRowBatch(1);
            while (rows.nextBatch(batch)) {
                assertThat(((LongColumnVector) batch.cols[NUMBER.index()]).vector[0])
                        .isEqualTo(seen++);
                assertThat(batch.cols[ADDRESS.index()].isNull).containsExactly(true);
                assertThat(batch.cols[USER.index()].isNull).containsExactly(true);
            }
        }
        assertThat(seen).isEqualTo(20_000);
    }

    @Test
    void aMissingKeystoreIsAnErrorAndIsNotReplaced() {
        Keystore missing = Keystore.at(home.resolve("elsewhere/keystore.json"));

        assertKeysAreRefused(Vault.openOrCreate(vault.folder(), missing), missing.path() + " does not exist");
        assertThat(missing.path()).doesNotExist();
    }

    @Test
    void aWrongKeystoreIsAnError() {
        Path otherHome = home.resolve("other");
        Samples.vault(otherHome);
        Keystore wrong = Samples.keystore(otherHome);

        assertKeysAreRefused(Vault.open(vault.folder(), wrong), wrong.path() + " holds a different key");
    }

    @Test
    void clearColumnsNeedNoKeystore() {
        Vault keyless = Vault.open(vault.folder(), Keystore.at(home.resolve("none")));
        LongAdder sum = new LongAdder();

        keyless.forEachRow(files, List.of(NUMBER, LABEL), row -> sum.add(row.getLong(NUMBER)));
        assertThat(sum.sum()).isEqualTo(19_999L * 20_000 / 2);
    }

    @Test
    void oneKeystoreServesManyVaultsButTheirFilesDoNotMix() throws IOException {
        byte[] keystoreBefore = Files.readAllBytes(Samples.keystore(home).path());
        Vault second = Vault.openOrCreate(home.resolve("second"), Samples.keystore(home));
        Samples.commit(second, 0, 3);
        assertThat(Samples.numbers(second)).containsExactly(0, 1, 2);
        assertThat(Samples.keystore(home).path()).hasBinaryContent(keystoreBefore);

        DataFile foreign = files.get(0);
        Files.copy(vault.folder().resolve(foreign.path()), second.folder().resolve(foreign.path()));
        assertThatThrownBy(() -> second.forEachRow(List.of(foreign), List.of(ADDRESS), row -> {}))
                .hasMessageContainingAll(foreign.path(), "another vault");
    }

    private void assertKeysAreRefused(Vault locked, String reason) {
        assertThatThrownBy(() -> locked.requireKeys(TABLE, List.of(NUMBER, USER)))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContainingAll("'identities'", reason);
        assertThatThrownBy(() -> locked.forEachRow(files, List.of(ADDRESS), row -> {}))
                .hasMessageContainingAll("'addresses'", reason);
        assertThatThrownBy(() -> locked.begin(null)).hasMessageContainingAll("'addresses'", reason);
    }

    /** ORC puts a 3-byte header before each compressed chunk: twice its length, little-endian. */
    private static String withZstdChunksExpanded(byte[] bytes) {
        String raw = new String(bytes, ISO_8859_1);
        StringBuilder text = new StringBuilder(raw);
        ByteBuffer headers = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = raw.indexOf(ZSTD_MAGIC); at >= 0; at = raw.indexOf(ZSTD_MAGIC, at + 1)) {
            int length = (headers.getInt(at - 3) & 0xFF_FFFF) / 2;
            text.append(new String(Zstd.decompress(Arrays.copyOfRange(bytes, at, at + length), 1 << 20), ISO_8859_1));
        }
        return text.toString();
    }
}
