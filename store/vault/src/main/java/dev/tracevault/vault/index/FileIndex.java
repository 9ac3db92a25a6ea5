package dev.tracevault.vault.index;

import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.Varints;
import dev.tracevault.vault.scan.Filter;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells from a file's index whether any of its rows can pass a filter. Not thread-safe. */
public final class FileIndex {
    private final Appendix appendix;
    private final Map<String, Optional<List<Appendix.Page>>> pagesBySection = new HashMap<>();

    public FileIndex(Appendix appendix) {
        this.appendix = appendix;
    }

    /** Whether the column may hold a value that passes the test. It may, unless this user can read an index of it. */
    public boolean mayHold(String column, Keys wanted) {
        return appendix.names().stream()
                .filter(name ->
                        name.startsWith(IndexBuilder.SECTION_PREFIX) && (name + " ").contains(" " + column + " "))
                .findFirst()
                .flatMap(name -> pagesBySection.computeIfAbsent(name, appendix::pagesOf))
                .map(pages -> holdsAny(pages, wanted.ranges))
                .orElse(true);
    }

    /** Walks the pages and the ranges together, so that no page is read twice however many values are wanted. */
    private boolean holdsAny(List<Appendix.Page> pages, List<Bounds> ranges) {
        int next = 0;
        for (int number = 0; number < pages.size(); number++) {
            long key = pages.get(number).label();
            long lastPossible =
                    number + 1 < pages.size() ? pages.get(number + 1).label() - 1 : Long.MAX_VALUE;
            ByteBuffer steps = null;
            while (true) {
                while (next < ranges.size() && ranges.get(next).last() < key) {
                    next++;
                }
                if (next == ranges.size()) {
                    return false;
                }
                if (ranges.get(next).contains(key)) {
                    return true;
                }
                if (ranges.get(next).first() > lastPossible) {
                    break;
                }
                steps = steps == null ? appendix.read(pages.get(number)) : steps;
                if (!steps.hasRemaining()) {
                    break;
                }
                key += Varints.read(steps);
            }
        }
        return false;
    }

    /** The keys of the values that pass a test, as ranges in order of their starts. */
    public static final class Keys {
        private final List<Bounds> ranges;

        private Keys(Stream<Bounds> ranges) {
            this.ranges = ranges.sorted(Comparator.comparingLong(Bounds::first)).toList();
        }

        /** Empty if the table's index cannot answer the test. */
        public static Optional<Keys> of(Table table, Filter.OfText test) {
            Predicate<ColumnRole> hasRole = role -> table.columnsWith(role).stream()
                    .anyMatch(column -> column.name().equals(test.column().name()));
            if (Stream.of(ColumnRole.values()).filter(ColumnRole::isSearchable).noneMatch(hasRole)) {
                return Optional.empty();
            }
            if (test instanceof Filter.AnyItem items) {
                return hasRole.test(ColumnRole.ADDRESS_LIST) || hasRole.test(ColumnRole.DOMAIN_LIST)
                        ? of(items.test(), hasRole.test(ColumnRole.DOMAIN_LIST))
                        : Optional.empty();
            }
            return of(
                    test,
                    Stream.of(ColumnRole.values())
                            .filter(ColumnRole::holdsDomain)
                            .anyMatch(hasRole));
        }

        private static Optional<Keys> of(Filter.OfText test, boolean hasDomains) {
            if (test instanceof Filter.InSubnet in) {
                return Optional.of(new Keys(in.subnets().stream().map(IndexKeys::of)));
            }
            if (test instanceof Filter.InDomain in && hasDomains) {
                return Optional.of(ofTexts(in.domains()));
            }
            return test instanceof Filter.In in ? Optional.of(ofTexts(in.values())) : Optional.empty();
        }

        private static Keys ofTexts(Set<String> texts) {
            return new Keys(texts.stream().map(IndexKeys::of).map(key -> new Bounds(key, key)));
        }
    }
}
