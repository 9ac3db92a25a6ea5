package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.testing.MaxMindFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the geo functions on databases that MaxMind's own Perl writer makes. */
class GeoFunctionsTest {

    @TempDir
    Path folder;

    @Test
    void countriesAndNumbersComeFromTheirOwnDatabases() throws Exception {
        Path countries = MaxMindFiles.write(folder, "GeoLite2-Country", 6, """
                {"192.0.2.0/25": {"country": {"iso_code": "NO"}, "registered_country": {"iso_code": "SE"}},
                 "2001:db8::/32": {"registered_country": {"iso_code": "JP"}}}""");
        Path networks = MaxMindFiles.write(
                folder,
                "GeoLite2-ASN",
                4,
                "{\"0.0.0.0/1\": {\"autonomous_system_number\": 4200000000}, \"192.0.2.0/24\": {\"autonomous_system_number\": 64500}}");
        String sql =
                "SELECT geo_country(ip), asn(ip) FROM unnest(['192.0.2.1', '192.0.2.200', '10.0.0.1', '2001:DB8::1', 'x', NULL]) t(ip)";
        assertThat(query(sql, networks, countries))
                .containsExactly("NO 64500", "null 64500", "null 4200000000", "JP null", "null null", "null null");
        assertThatThrownBy(() -> query("SELECT asn('192.0.2.1')", countries))
                .hasMessageContaining("database of AS numbers");
    }

    @Test
    void flatRecordsAreReadToo() throws Exception {
        Path both = MaxMindFiles.write(
                folder,
                "ipinfo bundle_lite.mmdb",
                6,
                "{\"192.0.2.0/24\": {\"country\": \"Norway\", \"country_code\": \"NO\", \"asn\": \"AS64500\"}}");
        assertThat(query("SELECT geo_country('192.0.2.1'), asn('192.0.2.1')", both))
                .containsExactly("NO 64500");
    }

    @Test
    void aMissingOrWrongDatabaseIsAnError() throws Exception {
        assertThatThrownBy(() -> query("SELECT geo_country('192.0.2.1')")).hasMessageContaining("--geo FILE");
        assertThatThrownBy(() -> query("SELECT 1", folder.resolve("absent"))).hasMessageContaining("no database file");
        for (String content : List.of("", "network,country\n192.0.2.0/24,NO\n")) {
            Path text = Files.writeString(folder.resolve("blocks.csv"), content);
            assertThatThrownBy(() -> query("SELECT 1", text))
                    .hasMessageContaining("blocks.csv is not a MaxMind-format");
        }
    }

    private List<String> query(String sql, Path... databases) {
        try (Engine engine =
                EmbeddedEngine.open(new TestVault(folder).vault, 1, GeoDatabases.open(List.of(databases)))) {
            return TestVault.rows(engine, sql, TimeRange.ALL);
        }
    }
}
