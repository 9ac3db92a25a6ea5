package dev.tracevault.federation.query;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.Scalars;
import dev.tracevault.federation.store.Item;
import dev.tracevault.federation.store.Provider;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.TracevaultException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A plan's steps on one site, wired so that each pushes its rows to the next. */
final class Operators {

    private static final int MAX_CACHED_KEYS = 100_000;

    /** An action that runs in the given round, once all earlier work on this site has finished. */
    record Step(int round, Runnable action) {}

    /** Supplies the rows of a plan's leaves, which are {@link Relation.Scan} and {@link Relation.Balance}. */
    interface Leaves {
        /** Rows that fail {@code condition} may be left out. */
        void connect(Relation leaf, Expression condition, Consumer<List<@Nullable Object>> out);
    }

    private final QueryMessages.Start start;
    private final Network network;
    private final Provider provider;
    private final RowScheduler scheduler;
    private final List<Step> steps = new ArrayList<>();
    private final List<String> namespaces = new ArrayList<>();
    private long freeBytes;
    private long nextInstance;

    Operators(QueryMessages.Start start, Network network, Provider provider, RowScheduler scheduler, long memoryBytes) {
        this.start = start;
        this.network = network;
        this.provider = provider;
        this.scheduler = scheduler;
        this.freeBytes = memoryBytes;
        this.nextInstance = network.random().nextLong();
    }

    /** Returns the steps that remain to be taken, in order. */
    List<Step> connect(Leaves leaves, Consumer<List<@Nullable Object>> out) {
        Plan plan = start.plan();
        if (plan.order().isEmpty()) {
            connect(plan.root(), leaves, out);
        } else {
            TopRows top = new TopRows(plan);
            connect(plan.root(), leaves, row -> reserveMemory(top.add(row)));
            steps.add(
                    new Step(plan.lastRound(), () -> scheduler.feed(top.sorted().iterator(), out)));
        }
        return steps.stream().sorted(Comparator.comparingInt(Step::round)).toList();
    }

    void close() {
        namespaces.forEach(provider::drop);
    }

    private void connect(Relation relation, Leaves leaves, Consumer<List<@Nullable Object>> out) {
        if (relation instanceof Relation.Filter filter) {
            Leaves filtered = filter.input() instanceof Relation.Scan
                    ? (scan, unused, next) -> leaves.connect(scan, filter.condition(), next)
                    : leaves;
            connect(filter.input(), filtered, row -> {
                if (Scalars.isTrue(filter.condition().evaluate(row))) {
                    out.accept(row);
                }
            });
        } else if (relation instanceof Relation.Project project) {
            connect(project.input(), leaves, row -> {
                @Nullable Object[] values = new Object[project.expressions().size()];
                Arrays.setAll(values, index -> project.expressions().get(index).evaluate(row));
                out.accept(Arrays.asList(values));
            });
        } else if (relation instanceof Relation.HashJoin join) {
            connectHashJoin(join, leaves, out);
        } else if (relation instanceof Relation.FetchJoin join) {
            connectFetchJoin(join, leaves, out);
        } else if (relation instanceof Relation.Group group) {
            connectGroup(group, leaves, out);
        } else {
            leaves.connect(relation, new Expression.Constant(true), out);
        }
    }

    private void connectHashJoin(Relation.HashJoin join, Leaves leaves, Consumer<List<@Nullable Object>> out) {
        Map<Boolean, Map<List<@Nullable Object>, List<List<@Nullable Object>>>> bySide =
                Map.of(true, new HashMap<>(), false, new HashMap<>());
        String namespace = listen(item -> {
            boolean isLeft = Scalars.isTrue(item.value().get(0));
            List<@Nullable Object> row = item.value().subList(1, item.value().size());
            requireNonNull(bySide.get(isLeft))
                    .computeIfAbsent(item.resource(), unused -> new ArrayList<>(1))
                    .add(row);
            List<List<@Nullable Object>> earlier =
                    requireNonNull(bySide.get(!isLeft)).get(item.resource());
            if (earlier != null) {
                // Iterate by index, because the list may grow before these rows are read.
                scheduler.feed(
                        IntStream.range(0, earlier.size())
                                .mapToObj(earlier::get)
                                .iterator(),
                        other -> out.accept(isLeft ? Tuples.concat(row, other) : Tuples.concat(other, row)));
            }
        });
        for (boolean isLeft : List.of(true, false)) {
            connect(isLeft ? join.left() : join.right(), leaves, row -> {
                List<@Nullable Object> key = Tuples.joinKey(row, isLeft ? join.leftKey() : join.rightKey());
                if (key != null) {
                    put(namespace, key, Tuples.concat(List.of(isLeft), row));
                }
            });
        }
    }

    private void connectFetchJoin(Relation.FetchJoin join, Leaves leaves, Consumer<List<@Nullable Object>> out) {
        String namespace = join.publication().namespace();
        List<List<@Nullable Object>> passed = new ArrayList<>();
        List<Consumer<List<@Nullable Object>>> rightInputs = new ArrayList<>();
        connect(
                join.right(),
                (scan, unused, next) -> {
                    List<Integer> positions = ((Relation.Scan) scan)
                            .columns().stream()
                                    .map(column -> join.publication().positionOf(column.name()))
                                    .toList();
                    rightInputs.add(row -> next.accept(Tuples.pick(row, positions)));
                },
                passed::add);
        Map<List<@Nullable Object>, CompletableFuture<List<List<@Nullable Object>>>> matchesByKey = new HashMap<>();
        connect(join.left(), leaves, row -> {
            List<@Nullable Object> key = Tuples.joinKey(row, List.of(join.leftKey()));
            if (key == null) {
                return;
            }
            if (matchesByKey.size() > MAX_CACHED_KEYS) {
                matchesByKey.clear();
            }
            CompletableFuture<List<List<@Nullable Object>>> matches = matchesByKey.computeIfAbsent(key, unused -> {
                CompletableFuture<List<List<@Nullable Object>>> fetched = new CompletableFuture<>();
                scheduler.requests.get(
                        namespace,
                        key,
                        rows -> scheduler.guard(() -> {
                            passed.clear();
                            rows.forEach(rightInputs.get(0));
                            fetched.complete(List.copyOf(passed));
                        }));
                return fetched;
            });
            scheduler.await(
                    matches, rows -> scheduler.feed(rows.iterator(), other -> out.accept(Tuples.concat(row, other))));
        });
    }

    private void connectGroup(Relation.Group group, Leaves leaves, Consumer<List<@Nullable Object>> out) {
        GroupTable own = new GroupTable(group, this::reserveMemory);
        GroupTable merged = new GroupTable(group, this::reserveMemory);
        String namespace = listen(item -> {
            provider.remove(item);
            PartialGroupPacker.unpack(item, merged);
        });
        own.beginWithOneIfUngrouped();
        connect(group.input(), leaves, own::add);
        int round = Plan.roundOf(group);
        PartialGroupPacker packer = new PartialGroupPacker((resource, value) -> put(namespace, resource, value));
        steps.add(new Step(
                round - 1, () -> scheduler.feed(own.drain(), one -> packer.add(one.getKey(), one.getValue()))));
        steps.add(new Step(round - 1, packer::flush));
        steps.add(new Step(
                round,
                () -> scheduler.feed(
                        merged.drain(),
                        one -> out.accept(
                                Tuples.concat(one.getKey(), one.getValue().results())))));
    }

    /**
     * Creates a temporary namespace and listens for its items. All sites connect the plan in the same order, so they
     * choose the same names.
     */
    private String listen(Consumer<Item> listener) {
        String namespace = Long.toString(start.query(), Character.MAX_RADIX) + "/" + namespaces.size();
        namespaces.add(namespace);
        provider.newData(namespace, item -> scheduler.guard(() -> listener.accept(item)));
        return namespace;
    }

    private void put(String namespace, List<@Nullable Object> key, List<@Nullable Object> value) {
        scheduler.requests.put(
                new Item(namespace, key, nextInstance++, value),
                Duration.ofMillis(start.timeoutMillis()).plus(network.failureTimeout()));
    }

    private void reserveMemory(long bytes) {
        freeBytes -= bytes;
        if (freeBytes < 0) {
            throw new TracevaultException("the query needs more memory than this site gives to one; narrow it");
        }
    }
}
