package dev.tracevault.query.internal;

import dev.tracevault.model.ProtocolName;
import java.util.ArrayList;
import java.util.List;

/** The SQL functions that every engine adds to its own: each {@link JavaFunction}, and the macros in macros.sql. */
public final class SqlFunctions {
    /** A function as the help and the completion show it. */
    public record Description(String name, String signature, String text) {}

    private SqlFunctions() {}

    /** The {@code CREATE MACRO} statements that all engines share. */
    public static String sharedMacros() {
        StringBuilder protocolCases = new StringBuilder();
        for (ProtocolName protocol : ProtocolName.values()) {
            protocolCases.append(" WHEN ").append(protocol.number());
            protocolCases.append(" THEN '").append(protocol).append('\'');
        }
        return Resources.text("macros.sql").replace("${protocol cases}", protocolCases);
    }

    /** The shared macros, after those that only DuckDB needs. */
    public static String duckDbMacros() {
        return Resources.text("duckdb.sql").concat(sharedMacros());
    }

    public static List<Description> descriptions() {
        List<Description> descriptions = new ArrayList<>();
        for (JavaFunction function : JavaFunction.values()) {
            descriptions.add(describe(function.sqlName(), function.argumentNames(), function.description()));
        }
        for (Macro macro : Macro.parseAll(duckDbMacros())) {
            if (!macro.description().isEmpty()) {
                descriptions.add(describe(macro.name(), macro.argumentNames(), macro.description()));
            }
        }
        return descriptions;
    }

    private static Description describe(String name, List<String> argumentNames, String text) {
        return new Description(name, name + "(" + String.join(", ", argumentNames) + ")", text);
    }
}
