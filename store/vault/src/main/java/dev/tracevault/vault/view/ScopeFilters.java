package dev.tracevault.vault.view;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Column;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Exchanges;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.model.tables.Senders;
import dev.tracevault.model.tables.Tls;
import dev.tracevault.vault.scan.Filter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Which columns of each table a scope's filters test. */
public final class ScopeFilters {
    private static final Map<String, Map<Field, List<Column>>> COLUMNS = Map.of(
            Flows.TABLE.name(),
            with(
                    ends(Flows.SRC_IP, Flows.DST_IP),
                    Map.of(
                            Field.PORT, List.of(Flows.SRC_PORT, Flows.DST_PORT),
                            Field.PROTOCOL, List.of(Flows.PROTOCOL),
                            Field.EXPORTER, List.of(Flows.EXPORTER),
                            Field.INTERFACE, List.of(Flows.IN_INTERFACE, Flows.OUT_INTERFACE))),
            Packets.TABLE.name(),
            with(
                    ends(Packets.SRC_IP, Packets.DST_IP),
                    Map.of(
                            Field.PORT, List.of(Packets.SRC_PORT, Packets.DST_PORT),
                            Field.PROTOCOL, List.of(Packets.PROTOCOL))),
            Connections.TABLE.name(),
            with(
                    ends(Connections.CLIENT_IP, Connections.SERVER_IP),
                    Map.of(
                            Field.PORT, List.of(Connections.CLIENT_PORT, Connections.SERVER_PORT),
                            Field.PROTOCOL, List.of(Connections.PROTOCOL),
                            Field.NAME, List.of(Connections.SERVER_NAME))),
            Http.TABLE.name(),
            exchanges(List.of(), Http.HOST),
            Tls.TABLE.name(),
            exchanges(List.of(), Tls.SERVER_NAME),
            Dns.TABLE.name(),
            exchanges(List.of(Dns.PROTOCOL), Dns.NAME),
            Auth.TABLE.name(),
            Map.of(
                    Field.HOST, List.of(Auth.SRC_IP, Auth.HOST),
                    Field.SRC, List.of(Auth.SRC_IP),
                    Field.USER, List.of(Auth.USER_NAME, Auth.TARGET_USER)),
            Senders.TABLE.name(),
            Map.of(
                    Field.HOST,
                    List.of(Senders.SENDER),
                    Field.SRC,
                    List.of(Senders.SENDER),
                    Field.EXPORTER,
                    List.of(Senders.SENDER)));

    private ScopeFilters() {}

    /** Whether the table's rows have what the field is about. */
    public static boolean applies(Field field, Table table) {
        return field == Field.SENSOR
                ? !table.isReference()
                : COLUMNS.getOrDefault(table.name(), Map.of()).containsKey(field);
    }

    /** A row that lacks what a field is about has none of its values. */
    public static Filter of(Table table, Scope scope) {
        return Filter.all(scope.selectors().stream()
                .flatMap(selector -> Stream.of(
                        selector.included().isEmpty()
                                ? Filter.ANY
                                : hasAny(table, selector.field(), selector.included()),
                        selector.excluded().isEmpty()
                                ? Filter.ANY
                                : new Filter.Not(hasAny(table, selector.field(), selector.excluded())))));
    }

    private static Filter hasAny(Table table, Field field, List<String> values) {
        if (!applies(field, table)) {
            return Filter.NONE;
        }
        List<Column> columns = field == Field.SENSOR
                ? List.of(table.columns().get(Table.SENSOR.index()))
                : requireNonNull(requireNonNull(COLUMNS.get(table.name())).get(field));
        Filter stated = Filter.any(columns.stream().flatMap(column -> tests(column, field, values)));
        return field == Field.PROTOCOL ? Filter.any(Stream.of(stated, impliedProtocol(table, values))) : stated;
    }

    private static Stream<Filter> tests(Column column, Field field, List<String> values) {
        return switch (field) {
            case HOST, SRC, DST, EXPORTER ->
                Stream.of(
                        values.stream().anyMatch(value -> value.contains("/"))
                                ? new Filter.InSubnet(
                                        column,
                                        values.stream().map(Subnet::parse).toList())
                                : new Filter.In(column, Set.copyOf(values)));
            case PORT, PROTOCOL, INTERFACE ->
                values.stream().map(value -> new Filter.Range(column, Field.numbers(value)));
            case SENSOR, USER -> Stream.of(new Filter.In(column, Set.copyOf(values)));
            case NAME -> Stream.of(new Filter.InDomain(column, Set.copyOf(values)));
        };
    }

    /** HTTP and TLS are read only over TCP. Lookups that were stored without their protocol are taken to be UDP. */
    private static Filter impliedProtocol(Table table, List<String> values) {
        IntPredicate isChosen = protocol ->
                values.stream().anyMatch(value -> Field.numbers(value).contains(protocol));
        if (table.equals(Dns.TABLE) && isChosen.test(IpProtocol.UDP)) {
            return new Filter.Not(new Filter.Range(Dns.PROTOCOL, Bounds.ALL));
        }
        return (table.equals(Http.TABLE) || table.equals(Tls.TABLE)) && isChosen.test(IpProtocol.TCP)
                ? Filter.ANY
                : Filter.NONE;
    }

    private static Map<Field, List<Column>> exchanges(List<Column> protocol, Column name) {
        return with(
                ends(Exchanges.CLIENT_IP, Exchanges.SERVER_IP),
                Map.of(
                        Field.PORT,
                        List.of(Exchanges.SERVER_PORT),
                        Field.PROTOCOL,
                        protocol,
                        Field.NAME,
                        List.of(name)));
    }

    private static Map<Field, List<Column>> ends(Column src, Column dst) {
        return Map.of(Field.HOST, List.of(src, dst), Field.SRC, List.of(src), Field.DST, List.of(dst));
    }

    private static Map<Field, List<Column>> with(Map<Field, List<Column>> some, Map<Field, List<Column>> others) {
        Map<Field, List<Column>> all = new EnumMap<>(some);
        all.putAll(others);
        return all;
    }
}
