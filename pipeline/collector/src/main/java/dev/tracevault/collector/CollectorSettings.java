package dev.tracevault.collector;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.net.TlsFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a collector listens to, and how it stores that.
 *
 * @param allowed the senders that it accepts; all, if empty
 * @param syslogTls if set, syslog over TCP needs TLS
 * @param syslogClientCa if set, syslog senders need a certificate from an authority in this file
 */
public record CollectorSettings(
        List<InetSocketAddress> flows,
        List<InetSocketAddress> syslog,
        @Nullable TlsFiles syslogTls,
        @Nullable Path syslogClientCa,
        List<String> interfaces,
        @Nullable String filter,
        List<Path> watched,
        List<Path> followed,
        List<Subnet> allowed,
        Duration roll,
        Path spool,
        IngestOptions ingest) {
    public boolean allows(IpAddress sender) {
        return allowed.isEmpty() || allowed.stream().anyMatch(subnet -> subnet.contains(sender));
    }
}
