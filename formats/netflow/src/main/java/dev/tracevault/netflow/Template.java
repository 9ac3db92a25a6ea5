package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where the elements lie in a record. A record is runs of fixed-length fields, with one variable-length field between
 * each run and the next, so most templates are one run and every element has a constant place.
 */
@SuppressWarnings("EnumOrdinal") // Indexing arrays by ordinal makes each lookup a single load.
final class Template {
    /** The length that marks a variable-length field (RFC 7011, section 7). */
    static final int VARIABLE = 65_535;

    private final boolean options;
    private final int[] runOf = new int[Element.COUNT];
    private final int[] offsetOf = new int[Element.COUNT];
    private final int[] lengthOf = new int[Element.COUNT];
    private int[] runBytes = new int[1];
    private int runs = 1;
    private int minRecordBytes;

    private byte[] definition = new byte[0];
    private long layoutHash;
    private boolean hasPostNat;

    Template(boolean options) {
        this.options = options;
    }

    /**
     * Adds the next field. If an element is repeated, the first is used, as it is the outer header's (RFC 7011, section
     * 8).
     */
    void addField(@Nullable Element element, int length) {
        if (element != null && element.allows(length) && !has(element)) {
            runOf[element.ordinal()] = runs - 1;
            offsetOf[element.ordinal()] = runBytes[runs - 1];
            lengthOf[element.ordinal()] = length;
        }
        if (length == VARIABLE) {
            runBytes = runs < runBytes.length ? runBytes : Arrays.copyOf(runBytes, 2 * runs);
            runs++;
            minRecordBytes++;
        } else {
            runBytes[runs - 1] += length;
            minRecordBytes += length;
        }
    }

    /** Call it after the last field, with the template record as the exporter sent it. */
    void setDefinition(byte[] templateRecord) {
        definition = templateRecord;
        hasPostNat = PostNat.isStatedIn(this);
        for (byte next : templateRecord) {
            layoutHash = Hashes.mix(layoutHash + next + 1);
        }
    }

    byte[] definition() {
        return definition;
    }

    /** A hash of its id and its fields. */
    long layoutHash() {
        return layoutHash;
    }

    /** Whether this is an options template, whose records describe the exporter and not flows. */
    boolean isOptions() {
        return options;
    }

    /** Whether its records have addresses or ports after NAT. */
    boolean hasPostNat() {
        return hasPostNat;
    }

    boolean has(Element element) {
        return lengthOf(element) != 0;
    }

    int runOf(Element element) {
        return runOf[element.ordinal()];
    }

    int offsetOf(Element element) {
        return offsetOf[element.ordinal()];
    }

    int lengthOf(Element element) {
        return lengthOf[element.ordinal()];
    }

    int runs() {
        return runs;
    }

    int runBytes(int run) {
        return runBytes[run];
    }

    int minRecordBytes() {
        return minRecordBytes;
    }

    long memoryBytes() {
        return 200 + Integer.BYTES * (3L * Element.COUNT + runBytes.length) + definition.length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Template that && options == that.options && Arrays.equals(definition, that.definition);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(layoutHash);
    }
}
