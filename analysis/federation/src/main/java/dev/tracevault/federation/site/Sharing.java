package dev.tracevault.federation.site;

import java.util.List;
import java.util.Map;

/**
 * What a site lets the federation see. By default, nothing.
 *
 * @param columnsByTable an empty list for all columns
 * @param views the site's own SQL, by the name that others see
 * @param keysByTable the tables and views that it keeps in the DHT
 */
public record Sharing(
        Map<String, List<String>> columnsByTable,
        Map<String, String> views,
        Map<String, String> keysByTable,
        boolean hasPseudonyms,
        boolean audits) {}
