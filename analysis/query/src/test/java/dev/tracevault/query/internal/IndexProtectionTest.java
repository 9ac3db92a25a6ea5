package dev.tracevault.query.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.Extent;
import dev.tracevault.vault.file.Varints;
import dev.tracevault.vault.policy.Masking;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Without its key, an index says nothing about a guessed value. Damage to it is reported like any other. */
class IndexProtectionTest {
    /** It is the lowest address of its file, and so the first key of a page of the index. */
    private static final String PRESENT = "10.77.201.143";

    private static final String ABSENT = "10.77.201.144";

    @TempDir
    Path folder;

    @Test
    void aReaderWithoutTheKeyCannotTellAPresentValueFromAnAbsentOne() {
        TestVault data = vaultWith(PRESENT);
        Vault masked = Vault.open(
                data.vault.folder(), Keystore.at(folder.resolve(PRESENT + "/keys/keystore.json")), Masking.ALL);
        Vault keyless = Vault.open(data.vault.folder(), Keystore.at(folder.resolve(PRESENT + "/keys/none.json")));

        assertThat(explain(data.vault, PRESENT)).contains("files: 1 of 2");
        assertThat(explain(data.vault, ABSENT)).contains("files: 0 of 2");
        for (String guess : List.of(PRESENT, ABSENT)) {
            assertThat(explain(masked, guess)).contains("files: 2 of 2");
            assertThatThrownBy(() -> explain(keyless, guess)).hasMessageContaining("'addresses'");
        }
        try (Appendix appendix = masked.openAppendix(firstFile(data))) {
            assertThat(appendix.names())
                    .filteredOn(name -> name.startsWith("values"))
                    .isNotEmpty()
                    .allMatch(name -> appendix.pagesOf(name).isEmpty());
        }
    }

    @Test
    void noFileHoldsAnIndexedAddressInAnyEncoding() throws IOException {
        TestVault data = vaultWith(PRESENT);
        IpAddress address = IpAddress.parse(PRESENT).orElseThrow();
        byte[] bytes = address.toBytes();
        Varints varint = new Varints();
        varint.add(address.low());
        List<String> encodings = List.of(
                PRESENT,
                Long.toString(address.low()),
                HexFormat.of().formatHex(bytes),
                Base64.getEncoder().encodeToString(bytes),
                new String(bytes, ISO_8859_1),
                new StringBuilder(new String(bytes, ISO_8859_1)).reverse().toString(),
                new String(varint.toByteArray(), ISO_8859_1));

        assertThat(pagesOf(data, "values").get(0).label()).isEqualTo(address.low());
        try (Stream<Path> files = Files.walk(data.vault.folder())) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1))
                        .as(file.toString())
                        .doesNotContain(encodings);
            }
        }
    }

    @Test
    void whatIsInClearIsTheSameWhicheverAddressAFileHolds() throws IOException {
        List<String> shape = clearShapeOf(vaultWith(PRESENT));

        assertThat(shape).hasSizeGreaterThan(1);
        assertThat(clearShapeOf(vaultWith(ABSENT))).isEqualTo(shape);
        assertThat(clearShapeOf(vaultWith("203.0.113.9"))).isEqualTo(shape);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            values          | SELECT count(*) FROM flows WHERE src_ip = '192.0.2.5'
            summary hours   | SELECT sum(bytes) FROM summed.traffic
            """)
    void damageIsReportedByAQueryAndByVerify(String section, String sql) throws IOException {
        TestVault data = vaultWith(PRESENT);
        DataFile file = firstFile(data);
        Path path = data.vault.folder().resolve(file.path());
        byte[] whole = Files.readAllBytes(path);
        for (Extent extent : List.of(pagesOf(data, section).get(0).extent(), requireNonNull(file.appendix()))) {
            byte[] damaged = whole.clone();
            damaged[(int) extent.offset() + extent.length() / 2] ^= 1;
            Files.write(path, damaged);

            assertThatThrownBy(() -> data.query(sql))
                    .isInstanceOf(TracevaultException.class)
                    .hasMessageContainingAll(file.path(), "not those that were committed", DataFile.ADVICE);
            assertThat(data.vault.verify((done, total) -> {}).damaged()).containsExactly(file);
        }
    }

    /** Two files of flows, of which the first has this address once. */
    private TestVault vaultWith(String address) {
        TestVault data = new TestVault(folder.resolve(address));
        StringBuilder flows = new StringBuilder("2026-01-01T00:00:00Z 1 " + address + " 1 192.0.2.1 2 6 1 1\n");
        for (int host = 0; host < 200; host++) {
            flows.append("2026-01-0" + (1 + host % 2) + "T00:00:00Z 1 192.0.2." + host + " 1 192.0.2.1 2 6 1 1\n");
        }
        data.addFlows(flows.toString());
        return data;
    }

    private static DataFile firstFile(TestVault data) {
        return data.vault.snapshot().files(Flows.TABLE).stream()
                .filter(file -> file.day().getDayOfMonth() == 1)
                .findFirst()
                .orElseThrow();
    }

    private static List<Appendix.Page> pagesOf(TestVault data, String section) {
        try (Appendix appendix = data.vault.openAppendix(firstFile(data))) {
            return appendix.names().stream()
                    .filter(name -> name.startsWith(section))
                    .findFirst()
                    .flatMap(appendix::pagesOf)
                    .orElseThrow();
        }
    }

    /** Each section's name and keys, the length of its head, and how far that lies from the list of sections. */
    private static List<String> clearShapeOf(TestVault data) throws IOException {
        Extent list = requireNonNull(firstFile(data).appendix());
        byte[] file =
                Files.readAllBytes(data.vault.folder().resolve(firstFile(data).path()));
        JsonObject sections = JsonObject.parse(
                        Arrays.copyOfRange(file, (int) list.offset(), (int) list.offset() + list.length()), "a list", 1)
                .object("sections");
        List<String> shape = new ArrayList<>();
        for (String name : sections.fieldNames()) {
            JsonObject section = sections.object(name);
            assertThat(section.fieldNames()).containsExactlyInAnyOrder("head", "keys", "salt");
            shape.add(name + " " + section.object("keys").fieldNames() + " "
                    + section.object("head").number("length") + " "
                    + (list.offset() - section.object("head").number("offset")));
        }
        return shape;
    }

    private static String explain(Vault vault, String address) {
        try (Engine engine = EmbeddedEngine.open(vault, 1)) {
            return TestVault.rows(
                            engine,
                            "EXPLAIN SELECT count(*) FROM flows WHERE src_ip = '" + address + "'",
                            TimeRange.ALL)
                    .toString();
        }
    }
}
