package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.federation.site.Sharing;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The options that say what a peer shares. */
final class SharingOptions {
    private static final Pattern TABLE = Pattern.compile("\\G\\s*(\\w+)\\s*(?:\\(([\\w\\s,]*\\w\\s*)\\))?\\s*(?:,|$)");

    @Option(
            names = "--share",
            paramLabel = "TABLE,...",
            description = "Tables, each whole or as 'flows(src_ip,bytes)'. Repeatable.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--view", paramLabel = "NAME=SQL", description = "Share the result of your own query. Repeatable.")
    private Map<String, String> views = new TreeMap<>();

    @Option(
            names = "--publish",
            paramLabel = "TABLE:KEY",
            split = ",",
            description = "Keep a shared table in the DHT, so that joins on this column can fetch from it.")
    private List<String> published = new ArrayList<>();

    @Option(
            names = "--pseudonyms",
            description = "Replace addresses by pseudonyms, which still join. Any member who tries can undo them.")
    private boolean pseudonyms;

    @Option(names = "--no-audit", description = "Do not record queries in the table audit.")
    private boolean noAudit;

    Sharing value() {
        Map<String, List<String>> columnsByTable = new TreeMap<>();
        for (String list : tables) {
            Matcher table = TABLE.matcher(list.toLowerCase(Locale.ROOT));
            for (int end = 0; end < table.regionEnd(); end = table.end()) {
                if (!table.find() || columnsByTable.containsKey(table.group(1))) {
                    throw new UsageException(
                            "--share takes each table once, such as 'reputation,flows(src_ip,bytes)', not '" + list
                                    + "'");
                }
                columnsByTable.put(
                        table.group(1),
                        table.group(2) == null
                                ? List.of()
                                : List.of(table.group(2).strip().split("[\\s,]+")));
            }
        }
        Map<String, String> keysByTable = new TreeMap<>();
        for (String one : published) {
            String[] parts = one.toLowerCase(Locale.ROOT).split(":", -1);
            if (parts.length != 2 || keysByTable.put(parts[0], parts[1]) != null) {
                throw new UsageException("--publish takes TABLE:KEY, once for a table, not '" + one + "'");
            }
        }
        return new Sharing(columnsByTable, views, keysByTable, pseudonyms, !noAudit);
    }
}
