package dev.tracevault.cli.output;

import static dev.tracevault.query.internal.ResultColumn.allText;
import static dev.tracevault.query.internal.ResultColumn.listOf;
import static dev.tracevault.query.internal.ResultType.BOOLEAN;
import static dev.tracevault.query.internal.ResultType.DECIMAL;
import static dev.tracevault.query.internal.ResultType.DOUBLE;
import static dev.tracevault.query.internal.ResultType.INTEGER;
import static dev.tracevault.query.internal.ResultType.TEXT;
import static dev.tracevault.query.internal.ResultType.TIMESTAMP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.Chart;
import dev.tracevault.query.internal.text.ResultWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatTest {
    private static final Console.Terminal TERMINAL = new Console.Terminal(true, true, true, 30);
    private static final String RIGHT_TO_LEFT = Character.toString(0x202E);
    private static final String HOSTILE = "a\033[2J" + Character.toString(0x9B) + RIGHT_TO_LEFT + "\007";

    @Test
    void tableAlignsWideCharactersAndNumbers() throws IOException {
        assertThat(write(
                        Format.TABLE,
                        listOf(List.of("name", "n"), TEXT, INTEGER),
                        row("日本語", 5L),
                        row("abc", 1200L),
                        row(null, null)))
                .isEqualTo("""
                        name       n
                        ──────  ────
                        日本語     5
                        abc     1200
                        NULL    NULL
                        """);
    }

    @Test
    void tableAlignsAColumnOfNullsByItsType() throws IOException {
        assertThat(write(Format.TABLE, listOf(List.of("dst_port", "user_name"), INTEGER, TEXT), row(null, null)))
                .endsWith("\n    NULL  NULL\n");
    }

    @Test
    void tableSpellsOutControlCharacters() throws IOException {
        assertThat(write(Format.TABLE, allText("x\ty"), row(HOSTILE + "\n")))
                .startsWith("x\\ty\n")
                .endsWith("a\\x1b[2J\\x9b\\u{202e}\\x07\\n\n");
    }

    @ParameterizedTest
    @EnumSource
    void noFormatSendsControlCharactersToATerminal(Format format) throws IOException {
        assertThat(write(format, TERMINAL, TableStyle.EXACT, allText(HOSTILE), row(HOSTILE)))
                .contains("[2J")
                .doesNotContain("\033", "\007", Character.toString(0x9B), RIGHT_TO_LEFT);
    }

    @Test
    void longTableIsWrittenBeforeItEndsAndRepeatsItsHeaderWhenItWidens() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultWriter table =
                Format.TABLE.open(console(out, Console.Terminal.NONE), listOf(List.of("n"), INTEGER), TableStyle.EXACT);
        for (int i = 0; i < 500_000; i++) {
            table.row(row(7L));
        }
        assertThat(out.size()).isPositive();
        table.row(row(1234L));
        table.finish();
        List<String> lines =
                out.toString(UTF_8).lines().filter(line -> !line.isEmpty()).toList();
        assertThat(lines.stream().collect(Collectors.groupingBy(String::strip, Collectors.counting())))
                .isEqualTo(Map.of("n", 2L, "─", 1L, "────", 1L, "7", 500_000L, "1234", 1L));
    }

    @Test
    void onlyATerminalGetsUnitsAndBars() throws IOException {
        TableStyle bars = new TableStyle(true, Optional.of(new Chart(Chart.Kind.BARS, "bytes")), Optional.empty());
        List<ResultColumn> columns = listOf(List.of("port", "bytes"), INTEGER, INTEGER);
        assertThat(write(Format.TABLE, TERMINAL, bars, columns, row(8080L, 2_000_000L), row(53L, 500_000L)))
                .endsWith("8080  2.00 MB  ███████████████\n  53   500 kB  ███▊\n");
        assertThat(write(Format.TABLE, Console.Terminal.NONE, bars, columns, row(8080L, 2_000_000L)))
                .endsWith("8080  2000000\n");
    }

    @Test
    void sparklineKeepsSpikesWhenSqueezed() {
        assertThat(Charts.sparkline(new double[] {0, 0, 1, 80, 1, 1, 40, 0}, 80, 4))
                .isEqualTo(" █▁▄");
    }

    @ParameterizedTest
    @CsvSource({
        "bytes,999,999 B",
        "client_bytes,999600,1.00 MB",
        "bits_per_second,12345,12.3 kbit/s",
        "rtt_us,1500,1.50 ms",
        "share_percent,12.34,12.3%",
        "packets,1234567,'1,234,567'"
    })
    void unitsComeFromTheColumnsName(String column, double value, String text) {
        assertThat(Units.inColumn(column, value)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "=\"a,b\"\n"})
    void csvTextCannotBeAFormula(String text) throws IOException {
        String csv = write(Format.CSV, listOf(List.of(text, "n"), TEXT, INTEGER), row(text, -5L));
        assertThat(CSVParser.parse(csv, CSVFormat.RFC4180).stream().map(line -> line.toList()))
                .containsExactly(List.of("'" + text, "n"), List.of("'" + text, "-5"));
    }

    @Test
    void tsvKeepsARowOnOneLine() throws IOException {
        assertThat(write(
                        Format.TSV,
                        listOf(List.of("a", "b", "c"), TEXT, TEXT, TIMESTAMP),
                        row("x\ty\nz\\n", null, Instant.parse("2026-01-05T09:00:00.000001Z"))))
                .isEqualTo("a\tb\tc\nx\\ty\\nz\\\\n\t\t2026-01-05T09:00:00.000001Z\n");
    }

    @Test
    void ordinaryNumbersHaveNoExponent() throws IOException {
        assertThat(write(Format.TSV, listOf(List.of("n"), DOUBLE), row(1.5e10), row(0.00001), row(1e300), row(0.0))
                        .lines())
                .containsExactly("n", "15000000000.0", "0.00001", "1.0E300", "0.0");
        assertThat(write(Format.TSV, listOf(List.of("n"), DECIMAL), row(new BigDecimal("1E+3"))))
                .isEqualTo("n\n1000\n");
    }

    @Test
    void jsonKeepsTypesAndRepeatedColumns() throws IOException {
        assertThat(write(
                        Format.JSON,
                        listOf(List.of("a", "a", "b", "c"), INTEGER, BOOLEAN, DOUBLE, TEXT),
                        row(BigInteger.TEN.pow(15), true, Double.NaN, null),
                        row(null, false, -0.5, "é\"")))
                .isEqualTo("""
                        {"a":1000000000000000,"a_2":true,"b":"NaN","c":null}
                        {"a":null,"a_2":false,"b":-0.5,"c":"é\\""}
                        """);
    }

    @Test
    void jsonGivesAColumnOfIdsAsStringsWhateverEachValue() throws IOException {
        assertThat(write(
                        Format.JSON,
                        listOf(List.of("connection_id", "alias", "bytes"), INTEGER, INTEGER, INTEGER),
                        row(7L, 7L, 7L),
                        row(null, -9007199254740993L, 9007199254740991L)))
                .isEqualTo("""
                        {"connection_id":"7","alias":"7","bytes":7}
                        {"connection_id":null,"alias":"-9007199254740993","bytes":9007199254740991}
                        """);
    }

    @Test
    void longJsonIsWrittenBeforeItEndsAndALateIdIsStillExact() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultWriter json =
                Format.JSON.open(console(out, Console.Terminal.NONE), listOf(List.of("n"), INTEGER), TableStyle.EXACT);
        for (int i = 0; i < 500_000; i++) {
            json.row(row(7L));
        }
        assertThat(out.size()).isPositive();
        json.row(row(Long.MAX_VALUE));
        json.finish();
        assertThat(out.toString(UTF_8).lines().skip(499_999))
                .containsExactly("{\"n\":7}", "{\"n\":\"9223372036854775807\"}");
    }

    @Test
    void csvTimesHaveSixDecimalsAndLoseNone() throws IOException {
        Instant time = Instant.parse("2026-01-05T09:00:00Z");
        assertThat(write(
                        Format.CSV,
                        listOf(List.of("ts"), TIMESTAMP),
                        row(time),
                        row(time.plusMillis(500)),
                        row(time.plusNanos(1))))
                .contains(
                        "2026-01-05T09:00:00.000000Z", "2026-01-05T09:00:00.500000Z", "2026-01-05T09:00:00.000000001Z");
    }

    private static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }

    private static String write(Format format, List<ResultColumn> columns, List<?>... rows) throws IOException {
        return write(format, Console.Terminal.NONE, TableStyle.EXACT, columns, rows);
    }

    private static String write(
            Format format, Console.Terminal terminal, TableStyle style, List<ResultColumn> columns, List<?>... rows)
            throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        format.write(console(out, terminal), columns, List.of(rows), style);
        return out.toString(UTF_8);
    }

    private static Console console(OutputStream out, Console.Terminal terminal) {
        return Console.of(InputStream.nullInputStream(), out, OutputStream.nullOutputStream(), terminal, Map.of());
    }
}
