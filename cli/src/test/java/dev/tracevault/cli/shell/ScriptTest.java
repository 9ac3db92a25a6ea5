package dev.tracevault.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 'a;''b;'",
                "SELECT 1 AS \"a;b\"",
                "SELECT 1 -- it's;\n",
                "SELECT /* ; /* ; */ ; */ 1",
                "SELECT $$;$$, $x$;$$;$x$",
                "SELECT E'\\';'';'",
                "SELECT DATE'\\'"
            })
    void semicolonsInQuotesAndCommentsDoNotEndAStatement(String statement) {
        assertThat(Script.parse(statement + "; SELECT 2; -- done"))
                .isEqualTo(new Script(List.of(statement, "SELECT 2"), true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 1", "SELECT 'a;", "/* a;", "SELECT $$;"})
    void aStatementWithoutItsEndIsKeptAsUnfinished(String statement) {
        assertThat(Script.parse(";; " + statement)).isEqualTo(new Script(List.of(statement), false));
    }
}
