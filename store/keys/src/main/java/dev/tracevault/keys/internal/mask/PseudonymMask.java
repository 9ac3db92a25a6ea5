package dev.tracevault.keys.internal.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.keys.internal.secret.SecretKey;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.orc.DataMask;

/** Fills the copy of a text column that readers without its key see. */
final class PseudonymMask implements DataMask {
    private static final int MAX_REMEMBERED = 1024;

    private final RecentPseudonyms pseudonyms;

    PseudonymMask(SecretKey key) {
        this.pseudonyms = new RecentPseudonyms(MAX_REMEMBERED, new Pseudonyms(key)::of);
    }

    @Override
    public void maskData(ColumnVector original, ColumnVector masked, int start, int length) {
        BytesColumnVector from = (BytesColumnVector) original;
        BytesColumnVector to = (BytesColumnVector) masked;
        to.noNulls = from.noNulls;
        to.isRepeating = from.isRepeating;
        int end = from.isRepeating ? 1 : start + length;
        for (int row = from.isRepeating ? 0 : start; row < end; row++) {
            to.isNull[row] = !from.noNulls && from.isNull[row];
            if (!to.isNull[row]) {
                byte[] pseudonym =
                        pseudonyms.of(new String(from.vector[row], from.start[row], from.length[row], UTF_8));
                to.setRef(row, pseudonym, 0, pseudonym.length);
            }
        }
    }
}
