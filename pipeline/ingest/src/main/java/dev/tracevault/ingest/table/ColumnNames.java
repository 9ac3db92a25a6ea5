package dev.tracevault.ingest.table;

import dev.tracevault.model.tables.ReferenceTables;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Turns headings into names that hold only lower-case letters, digits and underscores, in any script. */
final class ColumnNames {
    private static final int MAX_CODE_POINTS = 64;
    private static final Pattern OTHER_CHARACTERS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");

    private ColumnNames() {}

    /** A heading without a name gets its position, and a name that is taken gets a number. */
    static List<String> of(List<String> headings) {
        Set<String> taken = new HashSet<>(ReferenceTables.RESERVED_COLUMNS);
        List<String> names = new ArrayList<>();
        for (String heading : headings) {
            String wanted = StringUtils.defaultIfEmpty(simplify(heading), "column_" + (names.size() + 1));
            String name = wanted;
            for (int number = 2; !taken.add(name); number++) {
                name = wanted + "_" + number;
            }
            names.add(name);
        }
        return names;
    }

    private static String simplify(String heading) {
        String lowerCase = Normalizer.normalize(heading, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        int[] name = StringUtils.strip(OTHER_CHARACTERS.matcher(lowerCase).replaceAll("_"), "_")
                .codePoints()
                .limit(MAX_CODE_POINTS)
                .toArray();
        return new String(name, 0, name.length);
    }
}
