package dev.tracevault.ingest.evidence;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.extract.PacketFilters;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Column;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.Selector;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripe;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells which kept packets are in a scope. */
public final class PacketScope {
    private static final List<Column> ENDS = List.of(
            Table.TS,
            Connections.END_TS,
            Connections.CLIENT_IP,
            Connections.CLIENT_PORT,
            Connections.SERVER_IP,
            Connections.SERVER_PORT,
            Connections.PROTOCOL);

    private PacketScope() {}

    public static boolean canApply(Field field) {
        return PacketFilters.FIELDS.contains(field) || field == Field.SENSOR || field == Field.NAME;
    }

    static boolean includes(Scope scope, KeptSource source) {
        String sensor = Objects.requireNonNullElse(source.sensor(), "");
        return scope.keeping(Field.SENSOR::equals).selectors().stream()
                .allMatch(sensors ->
                        (sensors.included().isEmpty() || sensors.included().contains(sensor))
                                && !sensors.excluded().contains(sensor));
    }

    /** A name chooses the connections that asked for it, as it does in reports. */
    static Predicate<Packet> test(Vault vault, Snapshot snapshot, Scope scope) {
        Predicate<Packet> test = PacketFilters.in(scope);
        for (Selector names : scope.keeping(Field.NAME::equals).selectors()) {
            if (!names.included().isEmpty()) {
                test = test.and(ofConnectionsTo(names.included(), vault, snapshot, scope.range()));
            }
            if (!names.excluded().isEmpty()) {
                test = test.and(ofConnectionsTo(names.excluded(), vault, snapshot, scope.range())
                        .negate());
            }
        }
        return test;
    }

    private static Predicate<Packet> ofConnectionsTo(
            List<String> domains, Vault vault, Snapshot snapshot, TimeRange range) {
        Filter named = new Filter.InDomain(Connections.SERVER_NAME, Set.copyOf(domains));
        Scan scan = new Scan(Shape.CONNECTION_PARTS, ENDS, range.micros(), 0, named, Filter.ANY);
        Map<PacketFilters.Way, List<Bounds>> timesByWay = new HashMap<>();
        scan.forEachRow(vault, Stripe.allOf(scan.select(snapshot.files(Connections.TABLE))), row -> {
            IpAddress client = IpAddress.parse(requireNonNull(row.getText(Connections.CLIENT_IP)))
                    .orElseThrow();
            IpAddress server = IpAddress.parse(requireNonNull(row.getText(Connections.SERVER_IP)))
                    .orElseThrow();
            long clientPort = row.getLong(Connections.CLIENT_PORT);
            long serverPort = row.getLong(Connections.SERVER_PORT);
            long protocol = row.getLong(Connections.PROTOCOL);
            Bounds times = new Bounds(row.getLong(Table.TS), row.getLong(Connections.END_TS));
            Stream.of(
                            new PacketFilters.Way(client, clientPort, server, serverPort, protocol),
                            new PacketFilters.Way(server, serverPort, client, clientPort, protocol))
                    .forEach(way -> timesByWay
                            .computeIfAbsent(way, unused -> new ArrayList<>())
                            .add(times));
        });
        return PacketFilters.along(timesByWay);
    }
}
