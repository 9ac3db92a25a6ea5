package dev.tracevault.ingest.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.Source;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.text.BadTextException;
import dev.tracevault.text.DateOrder;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableFileTest {
    private static final TableOptions DEFAULTS = new TableOptions("t", false, null, List.of(), List.of(), null, null);

    private static final String CLEAN = """
            ip,Größe,owner,seen,score
            192.0.2.1,12,Zoë,2026-01-25,1.5
            2001:db8::1,7,"Li, 明",2026-02-03,0.25
            """;

    private static final String JSON = """
            {"ip":"192.0.2.1","Größe":12,"owner":"Zoë","seen":"2026-01-25","score":1.5}
            {"score":0.25,"IP":"2001:DB8:0::1","Größe":"7","owner":"Li, 明","seen":"2026-02-03T01:00:00+01:00"}
            """;

    private static final String SEMICOLONS = """
            ip;Größe;owner;seen;score
            192.000.002.001;12;Zoë;25.01.2026;1,5
            2001:db8::1;7;Li, 明;03.02.2026;0,25
            """;

    private final Source source = new Source(1, 0);

    static Stream<String> savedForms() {
        return Stream.of(
                CLEAN,
                "\ufeff" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.strip(),
                "\n \n" + CLEAN.replace("\n", "\n\n,,,,\n"),
                CLEAN.replace("\n", ",,\n"),
                "Assets, as of January\n\n" + CLEAN,
                "Assets,,,,\nExported:,2026-02-04,,,\n,,,,\n" + CLEAN,
                "Host,,Record,,\n" + CLEAN,
                "# one, two, three, four, five\n" + CLEAN.replace("1.5\n", "1.5\n# gone\n"),
                "# A feed\n# " + CLEAN,
                CLEAN.replace("1.5\n", "1.5\nip,Größe,owner,seen,score\n---,---\n"),
                CLEAN.replace("ip,Größe", " IP , \"Gro\u0308ße\" ").replace("Zoë", "\u00a0Zoë "),
                CLEAN.replace("2026-01-25", "1/25/2026").replace("2026-02-03", "2/3/26 12:00 AM"),
                CLEAN.replace("2026-01-25", "25/01/2026").replace("2026-02-03", "03/02/2026"),
                CLEAN.replace("2026-01-25", "25-Jan-26").replace("2026-02-03", "\"February 3, 2026\""),
                SEMICOLONS,
                "sep=;\n" + SEMICOLONS,
                SEMICOLONS.replace(';', '\t'),
                SEMICOLONS.replace(';', '|'),
                JSON,
                "\ufeff" + JSON.replace("\n", "\r\n\r\n"),
                "Assets, as of January\r\n\r\n" + JSON,
                "```csv\n" + CLEAN + "```\n",
                CLEAN.replace("score\n", "score\n,-,,,-\n"),
                "[" + JSON.replace("}\n{", "},\n{") + "]");
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void aSavedFormGivesTheRowsOfTheCleanFile(String text) throws IOException {
        assertThat(rows(text))
                .containsExactlyInAnyOrder(
                        Map.of(
                                "ip",
                                "192.0.2.1",
                                "größe",
                                12L,
                                "owner",
                                "Zoë",
                                "seen",
                                micros("2026-01-25T00:00:00Z"),
                                "score",
                                1.5),
                        Map.of(
                                "ip",
                                "2001:db8::1",
                                "größe",
                                7L,
                                "owner",
                                "Li, 明",
                                "seen",
                                micros("2026-02-03T00:00:00Z"),
                                "score",
                                0.25));
    }

    @Test
    void utf16IsToldByItsMark() throws IOException {
        assertThat(rows(CLEAN.getBytes(UTF_16), DEFAULTS)).isEqualTo(rows(CLEAN));
        assertThat(rows(("\ufeff" + CLEAN).getBytes(UTF_16LE), DEFAULTS)).isEqualTo(rows(CLEAN));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# Bad hosts, daily\n#\n", "; Bad hosts\n", "ip\n", "Bad hosts\n\nIP\n"})
    void aListOfAddressesNeedsNoHeader(String above) throws IOException {
        assertThat(values("ip", above + "192.0.2.1 # scanner\n\n#192.0.2.9\n2001:DB8::0:1\n198.51.100.0/24\n"))
                .containsExactlyInAnyOrder("192.0.2.1", "2001:db8::1", "198.51.100.0/24");
    }

    @Test
    void aFirstRowOfValuesIsNoHeader() throws IOException {
        assertThat(values("value", "evil.example\nworse.example\n")).hasSize(2);
        assertThat(values("column_2", "ssh,22\nhttp,80\n")).containsExactlyInAnyOrder(22L, 80L);
        assertThat(rows("; A list\n192.0.2.0/24 ; SBL1\n"))
                .containsExactly(Map.of("ip", "192.0.2.0/24", "column_2", "SBL1"));
        assertThat(source.hints()).anyMatch(hint -> hint.contains("--columns"));
    }

    @Test
    void aSparseTableKeepsItsFirstRows() throws IOException {
        assertThat(values("name", "name,role,site\nann,,\nbob,,\ncy,admin,Oslo\ndee,,\n"))
                .hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "007",
                "+4712345678",
                "12345678901234567890",
                "12e345",
                "1.02.3.4",
                "192.168.100.200",
                "1/2/24",
                "80 443",
                "20:00:00:25:B5:00:00:0F",
                "Face::Add",
                "2026-02-30",
                "'); DROP TABLE flows; --"
            })
    void whatWouldLoseByConversionStaysText(String value) throws IOException {
        assertThat(values("b", "a\tb\n1\t" + value + "\n2\t5\n")).containsExactly(value, "5");
    }

    @Test
    void markersAreNullOnlyOutsideText() throws IOException {
        assertThat(rows("country,n,ok\nNA,N/A,TRUE\nNO,3,false\n"))
                .containsExactly(Map.of("country", "NA", "ok", true), Map.of("country", "NO", "n", 3L, "ok", false));
    }

    @Test
    void oneStrayCellMakesTextAndIsNamed() throws IOException {
        assertThat(values("n", "a,n\nx,1\ny,2\nz,many\n")).containsExactly("1", "2", "many");
        assertThat(source.hints()).containsExactly("the column n is text, because its value at line 4 is not a number");
    }

    @Test
    void aRowOfTotalsIsKeptAndPointedOut() throws IOException {
        assertThat(values("n", "a,n\nx,1\nTotal,1\n")).containsExactly(1L, 1L);
        assertThat(source.hints()).singleElement().asString().contains("total");
    }

    @Test
    void quotedLineBreaksAndNestedJsonAreKept() throws IOException {
        assertThat(values("b", "a,b\n#1,\"x\n# \"\"y\"\"\"\n")).containsExactly("x\n# \"y\"");
        assertThat(values("tags", "{\"tags\": [\"a\", {\"b\": 1}]}")).containsExactly("[\"a\",{\"b\":1}]");
    }

    @Test
    void headingsBecomeDistinctPlainNames() {
        assertThat(ColumnNames.of(List.of("Host Name", "host-name", "ts", "DAY", "", "x\"); --", "所有者")))
                .containsExactly("host_name", "host_name_2", "ts_2", "day_2", "column_5", "x", "所有者");
    }

    static Stream<List<String>> refusals() {
        return Stream.of(
                List.of("a,b\nsecret,01/02/2026\n", "--dates"),
                List.of("a;b\nsecret;1.234\n", "--decimal"),
                List.of("a,b\nsecret,\"80,443\"\n", "--text b"),
                List.of("a,b\nsecret,\"22,80\"\n", "--text b"),
                List.of("a,b\nx,y\nx,y\nsecret,y,z\n", "line 4 has 3 cells"),
                List.of("ip,note\n192.0.2.1,secret,y\n", "line 1 looks like the header"),
                List.of("a,b\nx,y\nx,\"secret\nx,y\n", "line 3 is not closed"),
                List.of("a,b\nx,y\nx,\"" + "secret\n".repeat(200_000), "line 3 is longer than the limit"),
                List.of("a,".repeat(501) + "\n" + "1,".repeat(501), "limit of 500 columns"),
                List.of("{\"a\":1}\n{\"a\":secret}\n", "malformed at line 2"),
                List.of("{\"a\":1}\n\"secret\"\n", "line 2 holds a JSON value"),
                List.of("a\0,\0b\0", "UTF-16 without"),
                List.of("PK\3\4", "workbook"),
                List.of("<!DOCTYPE html>\n<p>secret", "HTML"),
                List.of("Rate limit exceeded\n", "no rows"),
                List.of("\ufeff\n", "empty"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("refusals")
    void aRefusalNamesTheCauseAndNoValue(List<String> textAndCause) {
        assertThatThrownBy(() -> rows(textAndCause.get(0)))
                .isInstanceOf(BadTextException.class)
                .hasMessageContaining(textAndCause.get(1))
                .hasMessageNotContaining("secret");
    }

    @Test
    void anotherEncodingIsRefusedAtItsLine() {
        assertThatThrownBy(() -> rows("a\nb\nZoë\n".getBytes(ISO_8859_1), DEFAULTS))
                .hasMessageStartingWith("line 3 is not UTF-8");
    }

    @Test
    void optionsSettleWhatIsAmbiguous() throws IOException {
        byte[] text = "x;y;z\nWhen;N;Ports\n01/02/2026;1.234;80,443\n".getBytes(UTF_8);
        TableOptions options =
                new TableOptions("t", false, 2, List.of(), List.of("Ports"), DateOrder.MONTH_FIRST, DecimalMark.COMMA);

        assertThat(rows(text, options))
                .containsExactly(Map.of("when", micros("2026-01-02T00:00:00Z"), "n", 1234L, "ports", "80,443"));
    }

    @Test
    void mutatedFilesAreReadOrRefused() throws IOException {
        Random random = new Random(4);
        byte[] palette = "\",;\t\n\r#{}[]:./-0 9e\0ÿ".getBytes(ISO_8859_1);
        List<String> forms = savedForms().toList();
        int read = 0;
        for (int round = 0; round < 4000; round++) {
            byte[] bytes = forms.get(random.nextInt(forms.size())).getBytes(UTF_8);
            for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
                bytes[random.nextInt(bytes.length)] = palette[random.nextInt(palette.length)];
            }
            try {
                rows(random.nextInt(4) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes, DEFAULTS);
                read++;
            } catch (BadTextException e) {
                assertThat(e).hasMessageNotContaining("192.0");
            }
        }
        assertThat(read).isBetween(1000, 3900);
    }

    private List<Object> values(String column, String text) throws IOException {
        return rows(text).stream().map(row -> row.getOrDefault(column, "NULL")).toList();
    }

    private List<Map<String, Object>> rows(String text) throws IOException {
        return rows(text.getBytes(UTF_8), DEFAULTS);
    }

    private List<Map<String, Object>> rows(byte[] content, TableOptions options) throws IOException {
        TableFile file = new TableFile(content, options, ZoneOffset.UTC);
        TableShape shape = new TableShape(options, Optional.empty());
        shape.include(file);
        CollectedRows collected = new CollectedRows();
        file.write(shape.table(), collected.newSink().writer(shape.table()), source, 0);
        List<Map<String, Object>> rows = collected.of(shape.table());
        rows.forEach(row -> row.keySet().removeAll(ReferenceTables.RESERVED_COLUMNS));
        return rows;
    }

    private static long micros(String time) {
        return Instant.parse(time).toEpochMilli() * 1000;
    }
}
