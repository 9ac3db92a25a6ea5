package dev.tracevault.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.model.tables.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Parser.ParseContext;
import org.junit.jupiter.api.Test;

class SqlCompleterTest {
    private static final List<Table> TABLES = Stream.concat(
                    Tables.ALL.stream(), Stream.of(ReferenceTables.define("assets", Map.of("owner", ColumnType.TEXT))))
            .toList();

    @Test
    void offersTheColumnsOfAReferenceTable() {
        assertThat(candidates("SELECT ", " FROM assets")).contains("owner").doesNotContain("src_ip");
    }

    @Test
    void offersTheColumnsOfTheTableThatTheQueryNames() {
        assertThat(candidates("SELECT sum(", ") FROM flows;"))
                .contains("src_ip", "day", "in_subnet", "WHERE")
                .doesNotContain("client_ip");
    }

    @Test
    void offersOnlyTablesAfterFrom() {
        assertThat(candidates("SELECT * FROM ", ""))
                .containsExactlyElementsOf(TABLES.stream().map(Table::name).toList());
    }

    private static List<String> candidates(String beforeCursor, String afterCursor) {
        List<Candidate> candidates = new ArrayList<>();
        var line = new ShellParser().parse(beforeCursor + afterCursor, beforeCursor.length(), ParseContext.COMPLETE);
        new SqlCompleter(() -> TABLES).complete(null, line, candidates);
        return candidates.stream().map(Candidate::value).toList();
    }
}
