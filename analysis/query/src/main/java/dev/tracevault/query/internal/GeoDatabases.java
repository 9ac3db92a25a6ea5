package dev.tracevault.query.internal;

import com.maxmind.db.CHMCache;
import com.maxmind.db.InvalidDatabaseException;
import com.maxmind.db.Reader;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up addresses in the MaxMind-format databases that the user names. The first database that has an answer is
 * used. Thread-safe.
 */
public final class GeoDatabases implements AutoCloseable {
    public static final GeoDatabases NONE = new GeoDatabases(List.of());

    /** The contents of the database files, which can be sent to Spark's executors. */
    public static final class Copy implements Serializable {
        private static final long serialVersionUID = 1;

        private final LinkedHashMap<String, byte[]> bytesByFile = new LinkedHashMap<>();
        private transient @Nullable GeoDatabases opened;

        private Copy() {}

        /** Opens the databases in memory, once. The result need not be closed. */
        public synchronized GeoDatabases open() {
            if (opened == null) {
                opened = new GeoDatabases(
                        bytesByFile.keySet().stream().map(this::load).toList());
            }
            return opened;
        }

        private Database load(String file) {
            try {
                return new Database(
                        Path.of(file), new Reader(new ByteArrayInputStream(bytesByFile.get(file)), new CHMCache()));
            } catch (IOException e) {
                throw FileErrors.cannot("read", Path.of(file), e);
            }
        }
    }

    private record Database(Path file, Reader reader) {
        /**
         * Vendors choose their own names for a database's type, so a database is skipped only if its type matches the
         * other kind and not the wanted one.
         */
        boolean mayHold(Pattern wanted, Pattern other) {
            String type = reader.getMetadata().databaseType();
            return wanted.matcher(type).find() || !other.matcher(type).find();
        }

        Map<?, ?> lookUp(IpAddress address) {
            if (address.ipv6() && reader.getMetadata().ipVersion() == 4) {
                return Map.of();
            }
            try {
                Map<?, ?> record = reader.get(InetAddress.getByAddress(address.toBytes()), Map.class);
                return record == null ? Map.of() : record;
            } catch (IOException | RuntimeException e) {
                throw new TracevaultException("the database " + file + " is damaged; download it again", e);
            }
        }
    }

    private static final Pattern COUNTRY_DATABASE_TYPE =
            Pattern.compile("country|city|location|enterprise", Pattern.CASE_INSENSITIVE);
    private static final Pattern AS_DATABASE_TYPE = Pattern.compile("asn|isp|enterprise", Pattern.CASE_INSENSITIVE);
    private static final Pattern AS_NAME = Pattern.compile("AS[0-9]{1,10}");

    private final List<Database> databases;

    private GeoDatabases(List<Database> databases) {
        this.databases = databases;
    }

    public static GeoDatabases open(List<Path> files) {
        return new GeoDatabases(
                files.stream().map(file -> new Database(file, reader(file))).toList());
    }

    public Copy copy() {
        Copy copy = new Copy();
        for (Database database : databases) {
            try {
                copy.bytesByFile.put(database.file().toString(), Files.readAllBytes(database.file()));
            } catch (IOException e) {
                throw FileErrors.cannot("read", database.file(), e);
            }
        }
        return copy;
    }

    /** Returns a function that gives an address's ISO 3166 country code. */
    Function<IpAddress, Optional<String>> countries() {
        return lookUp("geo_country", COUNTRY_DATABASE_TYPE, AS_DATABASE_TYPE, GeoDatabases::country);
    }

    boolean hasAsNumbers() {
        return databases.stream().anyMatch(database -> database.mayHold(AS_DATABASE_TYPE, COUNTRY_DATABASE_TYPE));
    }

    Function<IpAddress, Optional<Long>> asNumbers() {
        return lookUp("asn", AS_DATABASE_TYPE, COUNTRY_DATABASE_TYPE, GeoDatabases::asNumber);
    }

    @Override
    public void close() {
        for (Database database : databases) {
            try {
                database.reader().close();
            } catch (IOException e) {
                throw FileErrors.cannot("close", database.file(), e);
            }
        }
    }

    private <T> Function<IpAddress, Optional<T>> lookUp(
            String function, Pattern wanted, Pattern other, Function<Map<?, ?>, Optional<T>> field) {
        List<Database> candidates = databases.stream()
                .filter(database -> database.mayHold(wanted, other))
                .toList();
        if (candidates.isEmpty()) {
            throw new TracevaultException(function + " needs a MaxMind-format database of "
                    + (wanted.equals(COUNTRY_DATABASE_TYPE) ? "countries or cities" : "AS numbers")
                    + "; name one with --geo FILE or TRACEVAULT_GEO");
        }
        return address -> candidates.stream()
                .flatMap(database -> field.apply(database.lookUp(address)).stream())
                .findFirst();
    }

    /** MaxMind and DB-IP put the country code in a nested record; IPinfo and others put it at the top level. */
    private static Optional<String> country(Map<?, ?> record) {
        return Stream.of(
                        nested(record, "country", "iso_code"),
                        record.get("country_code"),
                        record.get("country"),
                        nested(record, "registered_country", "iso_code"))
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .findFirst();
    }

    private static Optional<Long> asNumber(Map<?, ?> record) {
        for (Object value : Arrays.asList(
                record.get("autonomous_system_number"),
                nested(record, "traits", "autonomous_system_number"),
                record.get("asn"))) {
            if (value instanceof Number number) {
                return Optional.of(number.longValue());
            }
            if (value instanceof String name && AS_NAME.matcher(name).matches()) {
                return Optional.of(Long.parseLong(name.substring(2)));
            }
        }
        return Optional.empty();
    }

    private static @Nullable Object nested(Map<?, ?> record, String outer, String inner) {
        return record.get(outer) instanceof Map<?, ?> fields ? fields.get(inner) : null;
    }

    private static Reader reader(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new TracevaultException("there is no database file at " + file);
        }
        try {
            return new Reader(file.toFile(), new CHMCache());
        } catch (InvalidDatabaseException | RuntimeException e) {
            throw new TracevaultException(file + " is not a MaxMind-format database; name the unpacked .mmdb file", e);
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }
}
