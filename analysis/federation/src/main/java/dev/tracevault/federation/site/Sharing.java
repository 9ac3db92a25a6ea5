package dev.tracevault.federation.site;

import java.util.List;
import java.util.Map;

/**
 * What a site lets the federation see. Nothing is shared unless it is named here.
 *
 * @param columnsByTable the shared columns of each table; an empty list shares all columns
 * @param views the site's own SQL queries, by the table name that other sites see
 * @param keysByTable the key column of each table or view that the site publishes in the DHT
 */
public record Sharing(
        Map<String, List<String>> columnsByTable,
        Map<String, String> views,
        Map<String, String> keysByTable,
        boolean hasPseudonyms,
        boolean audits) {}
