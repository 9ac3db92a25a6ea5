package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The filters of a scope. */
public final class FilterOptions {
    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            scope = ScopeType.INHERIT,
            description =
                    "Only to or from this address or subnet. Each filter can be repeated, and negated with a leading !.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = "--src",
            paramLabel = "ADDRESS",
            scope = ScopeType.INHERIT,
            description = "Only from this address or subnet; of a connection, the client.")
    private List<String> sources = new ArrayList<>();

    @Option(
            names = "--dst",
            paramLabel = "ADDRESS",
            scope = ScopeType.INHERIT,
            description = "Only to this address or subnet; of a connection, the server.")
    private List<String> destinations = new ArrayList<>();

    @Option(
            names = "--port",
            paramLabel = "PORT",
            scope = ScopeType.INHERIT,
            description = "Only with this port, or one of FIRST-LAST, at either end.")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = "--protocol",
            paramLabel = "PROTOCOL",
            scope = ScopeType.INHERIT,
            description = "Only this IP protocol, such as tcp or 47.")
    private List<String> protocols = new ArrayList<>();

    @Option(
            names = "--sensor",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "Only what this sensor saw.")
    private List<String> sensors = new ArrayList<>();

    @Option(
            names = "--exporter",
            paramLabel = "ADDRESS",
            scope = ScopeType.INHERIT,
            description = "Only what the exporter with this address or name, or those in a subnet, saw.")
    private List<String> exporters = new ArrayList<>();

    @Option(
            names = "--interface",
            paramLabel = "INDEX",
            scope = ScopeType.INHERIT,
            description = "Only what came in on, or left by, the interface with this SNMP index.")
    private List<String> interfaces = new ArrayList<>();

    @Option(
            names = "--user",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "Only logins by or as this user.")
    private List<String> users = new ArrayList<>();

    @Option(
            names = "--name",
            paramLabel = "DOMAIN",
            scope = ScopeType.INHERIT,
            description = "Only lookups of, and requests to, this domain and those under it.")
    private List<String> names = new ArrayList<>();

    public Scope scope(TimeRange range) {
        try {
            return Scope.parse("--", range, this::valuesOf);
        } catch (IllegalArgumentException e) {
            throw new UsageException(e.getMessage());
        }
    }

    private List<String> valuesOf(Field field) {
        return switch (field) {
            case HOST -> hosts;
            case SRC -> sources;
            case DST -> destinations;
            case PORT -> ports;
            case PROTOCOL -> protocols;
            case SENSOR -> sensors;
            case EXPORTER -> exporters;
            case INTERFACE -> interfaces;
            case USER -> users;
            case NAME -> names;
            case SEARCH -> List.of();
        };
    }
}
