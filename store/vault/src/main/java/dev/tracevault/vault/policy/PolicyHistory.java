package dev.tracevault.vault.policy;

import dev.tracevault.model.Column;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Audit;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Senders;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.model.tables.Tls;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A vault's column policies, oldest first. They are numbered from 1, and each data file records the number of the one
 * that it was written under.
 */
public record PolicyHistory(List<ColumnPolicy> policies) {
    /**
     * The policy number of files that record none: evidence, which has no columns, and the files of the first release.
     */
    public static final int UNRECORDED = 0;

    /**
     * The columns that are now encrypted by default, but that the first release stored in clear unless a rule said
     * otherwise.
     */
    private static final Set<Column> CLEAR_IN_FIRST_RELEASE = Set.of(
            Table.SENSOR,
            Flows.SRC_AS,
            Flows.DST_AS,
            Http.CONTENT_TYPE,
            Tls.ALPN,
            Auth.HOST,
            Sources.DAMAGE,
            Senders.INPUT,
            Audit.ROLE);

    public ColumnPolicy current() {
        return policies.get(policies.size() - 1);
    }

    public int currentNumber() {
        return policies.size();
    }

    public List<ColumnPolicy> earlier() {
        return policies.subList(0, policies.size() - 1);
    }

    public PolicyHistory followedBy(ColumnPolicy next) {
        return new PolicyHistory(
                Stream.concat(policies.stream(), Stream.of(next)).toList());
    }

    /** The columns whose key or mask under policy {@code number} differs from the current one. */
    public List<Column> outdatedColumns(Table table, int number) {
        if (number == currentNumber()) {
            return List.of();
        }
        ColumnPolicy then = policies.get(Math.max(number, 1) - 1);
        return table.columns().stream()
                .filter(column -> {
                    Column asItWas = number == UNRECORDED && CLEAR_IN_FIRST_RELEASE.contains(column)
                            ? column.protectedAs(Protection.NONE)
                            : column;
                    return !then.keyName(table.name(), asItWas).equals(current().keyName(table.name(), column))
                            || then.mask(table.name(), asItWas) != current().mask(table.name(), column);
                })
                .toList();
    }

    /** Every key that may encrypt the column in some file. */
    public Stream<String> keyNamesOf(Table table, Column column) {
        return policies.stream().flatMap(policy -> policy.keyName(table.name(), column).stream());
    }
}
