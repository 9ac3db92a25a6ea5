package dev.tracevault.ingest.nfdump;

import dev.tracevault.model.IpAddress;
import dev.tracevault.netflow.NfdumpField;
import dev.tracevault.text.DateOrder;
import dev.tracevault.text.TextRecord;
import dev.tracevault.text.TextRecords;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks the flow records out of {@code nfdump -o csv}, or out of several exports that were joined. */
final class NfdumpCsv implements TextRecords {
    /** The fixed columns before 1.7.5, for which {@code -q} prints no header. */
    private static final List<String> OLD_COLUMNS = List.of(("ts,te,td,sa,da,sp,dp,pr,flg,fwd,stos,ipkt,ibyt,opkt,obyt,"
                    + "in,out,sas,das,smk,dmk,dtos,dir,nh,nhb,svln,dvln,ismc,odmc,idmc,osmc,mpls1,mpls2,mpls3,mpls4,"
                    + "mpls5,mpls6,mpls7,mpls8,mpls9,mpls10,cl,sl,al,ra,eng,exid,tr")
            .split(",", -1));

    private static final Pattern REMARK = Pattern.compile("#.*|No match(ing|ed) flows|Summary:.*", Pattern.DOTALL);

    /** The summary at the end is the word "Summary", a header and the totals. */
    private static final int SUMMARY_ROWS = 3;

    private final TextRecords rows;
    private List<String> columns = List.of();
    private int summaryRowsLeft;

    NfdumpCsv(TextRecords rows) {
        this.rows = rows;
    }

    static boolean isHeader(TextRecord row) {
        return NfdumpLayout.names(row.cells(), NfdumpField.FIRST, NfdumpField.SRC_ADDRESS, NfdumpField.DST_ADDRESS);
    }

    static boolean isOldRecord(TextRecord row) {
        return row.width() == OLD_COLUMNS.size()
                && DateOrder.DAY_FIRST.parse(row.cells().get(0), ZoneOffset.UTC) != null
                && IpAddress.parse(row.cells().get(OLD_COLUMNS.indexOf("sa"))).isPresent();
    }

    @Override
    public @Nullable TextRecord next() throws IOException {
        for (TextRecord row = rows.next(); row != null; row = rows.next()) {
            if (row.width() > 0 && isRecord(row)) {
                return new TextRecord(row.line(), row.start(), row.end(), columns, row.cells());
            }
        }
        return null;
    }

    private boolean isRecord(TextRecord row) {
        String first = row.cells().get(0);
        if (first.isEmpty() || !Character.isDigit(first.charAt(0))) {
            if (isHeader(row)) {
                columns = row.cells().subList(0, row.width());
                summaryRowsLeft = 0;
                return false;
            }
            if (REMARK.matcher(first).matches()) {
                return false;
            }
            if (row.cells().stream().anyMatch("Summary"::equalsIgnoreCase)) {
                summaryRowsLeft = SUMMARY_ROWS;
            }
        }
        if (columns.isEmpty() && isOldRecord(row)) {
            columns = OLD_COLUMNS;
        }
        boolean inSummary = summaryRowsLeft > 0 && row.filledCells() < columns.size();
        summaryRowsLeft = inSummary ? summaryRowsLeft - 1 : 0;
        return !inSummary && !columns.isEmpty();
    }
}
