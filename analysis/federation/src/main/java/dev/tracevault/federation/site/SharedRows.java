package dev.tracevault.federation.site;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.query.SiteData;
import dev.tracevault.keys.internal.mask.Pseudonyms;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.duckdb.SqlErrors;
import dev.tracevault.query.internal.text.Values;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Converts a site's rows to the federation's types and applies pseudonyms. That happens before any filter, so that a
 * filter cannot test the real value.
 *
 * @param standsForAddress for each column, whether its values identify a machine even when they contain no address, as
 *     a host name does
 */
record SharedRows(
        SiteData.Cursor stored,
        Relation.Scan scan,
        @Nullable Pseudonyms pseudonyms,
        List<Boolean> standsForAddress,
        Consumer<String> log)
        implements SiteData.Cursor {
    @Override
    public List<List<@Nullable Object>> next() {
        List<List<@Nullable Object>> rows = read();
        for (int position = 0; position < scan.columns().size(); position++) {
            ColumnType type = scan.columns().get(position).type();
            for (List<@Nullable Object> row : rows) {
                Object value = row.get(position);
                if (value != null) {
                    row.set(position, convert(value, type, standsForAddress.get(position)));
                }
            }
        }
        return rows;
    }

    @Override
    public void cancel() {
        stored.cancel();
    }

    @Override
    public void close() {
        stored.close();
    }

    /**
     * A failure's message may quote data that is not shared. So it is logged here without values, and other sites learn
     * only that the read failed.
     */
    private List<List<@Nullable Object>> read() {
        try {
            return stored.next();
        } catch (TracevaultException e) {
            log.accept("Warning: " + scan.table() + " could not be read: " + SqlErrors.withoutValues(e));
            throw new TracevaultException(scan.table() + " could not be read", e);
        }
    }

    private Object convert(Object value, ColumnType type, boolean isAddress) {
        if ((value instanceof String && pseudonyms == null) || (value instanceof Long && type == ColumnType.BIGINT)) {
            return value;
        }
        if (type == ColumnType.DOUBLE && value instanceof Number number) {
            return number.doubleValue() + 0.0;
        }
        if (value instanceof BigInteger large && type != ColumnType.TEXT) {
            return large.longValueExact();
        }
        if (type != ColumnType.TEXT
                && (value instanceof Long || value instanceof Boolean || value instanceof Instant)) {
            return value;
        }
        String text = Values.text(value);
        return pseudonyms == null ? text : isAddress ? pseudonyms.of(text) : pseudonyms.ofAddressesIn(text);
    }
}
