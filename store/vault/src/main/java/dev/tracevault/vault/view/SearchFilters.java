package dev.tracevault.vault.view;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.SearchTerm;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.vault.scan.Filter;
import java.util.List;
import java.util.Set;

/** Turns a search's terms into tests of every column of a table that can hold them. */
final class SearchFilters {
    private SearchFilters() {}

    static Filter of(Table table, List<String> values) {
        List<SearchTerm> terms = values.stream()
                .map(value -> SearchTerm.parse(value).orElseThrow())
                .toList();
        return Filter.any(terms.stream()
                .flatMap(term -> term.kind().roles().stream().flatMap(role -> table.columnsWith(role).stream()
                        .filter(column -> !terms.contains(
                                new SearchTerm(SearchTerm.Kind.SKIP, table.name() + "." + column.name())))
                        .map(column -> test(column, role, term))))
                .distinct());
    }

    private static Filter test(Column column, ColumnRole role, SearchTerm term) {
        String value = term.value();
        boolean isAddress = term.kind() == SearchTerm.Kind.ADDRESS || term.kind() == SearchTerm.Kind.HOST;
        boolean isSubnet = isAddress && value.contains("/");
        if (isAddress && role == ColumnRole.DOMAIN_NAME) {
            // A request through a proxy has the server's address only in its Host header. No index can find a subnet
            // there.
            return isSubnet
                    ? Filter.NONE
                    : new Filter.InDomain(column, Set.of(value.contains(":") ? "[" + value + "]" : value));
        }
        Filter.OfText test;
        if (isSubnet) {
            test = new Filter.InSubnet(column, List.of(Subnet.parse(value)));
        } else if (term.kind() == SearchTerm.Kind.DOMAIN) {
            test = new Filter.InDomain(column, Set.of(value));
        } else {
            test = new Filter.In(column, Set.of(value));
        }
        return switch (role) {
            case ADDRESS_LIST, DOMAIN_LIST -> new Filter.AnyItem(test);
            case PARTY -> new Filter.AnyPart(test);
            default -> test;
        };
    }
}
