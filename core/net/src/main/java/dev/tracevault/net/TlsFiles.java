package dev.tracevault.net;

import dev.tracevault.model.TracevaultException;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A server's certificate chain and its PKCS #8 private key, both in PEM. */
public record TlsFiles(Path certificate, Path key) {
    /** The JDK sends no TLS 1.3 session ticket if sessions last longer than a ticket may (RFC 8446, section 4.6.1). */
    private static final Duration TOO_LONG_FOR_TICKETS = Duration.ofDays(8);

    /** A client's TLS context that trusts only the certificates in this PEM file. */
    public static SSLContext trusting(Path certificates) {
        try {
            return ((JdkSslContext) SslContextBuilder.forClient()
                            .sslProvider(SslProvider.JDK)
                            .trustManager(certificates.toFile())
                            .build())
                    .context();
        } catch (SSLException | IllegalArgumentException e) {
            throw new TracevaultException("cannot read PEM certificates from " + certificates, e);
        }
    }

    /** The host names that the certificate is for. */
    public List<String> names() {
        try (InputStream in = Files.newInputStream(certificate)) {
            Collection<List<?>> names = ((X509Certificate)
                            CertificateFactory.getInstance("X.509").generateCertificate(in))
                    .getSubjectAlternativeNames();
            return names == null
                    ? List.of()
                    : names.stream().map(name -> String.valueOf(name.get(1))).toList();
        } catch (IOException | CertificateException e) {
            throw new TracevaultException("cannot read a PEM certificate from " + certificate, e);
        }
    }

    public JdkSslContext forServer() {
        return server(builder -> builder);
    }

    /**
     * A server's TLS context for syslog senders, which write but never read. It sends no session ticket, because a
     * sender that closes its socket with the ticket unread resets the connection and loses the data that it has not yet
     * sent.
     *
     * @param clientCa if set, a sender needs a certificate from an authority in this PEM file
     */
    public JdkSslContext forSyslog(@Nullable Path clientCa) {
        // Otherwise a TLS 1.2 handshake would announce a ticket, and then fail because none is issued.
        System.setProperty("jdk.tls.server.enableSessionTicketExtension", "false");
        return server(builder -> {
            builder.sessionTimeout(TOO_LONG_FOR_TICKETS.toSeconds());
            try {
                return clientCa == null
                        ? builder
                        : builder.trustManager(clientCa.toFile()).clientAuth(ClientAuth.REQUIRE);
            } catch (IllegalArgumentException e) {
                throw new TracevaultException("cannot read PEM certificates from " + clientCa, e);
            }
        });
    }

    private JdkSslContext server(UnaryOperator<SslContextBuilder> settings) {
        try {
            return (JdkSslContext) settings.apply(SslContextBuilder.forServer(certificate.toFile(), key.toFile()))
                    .sslProvider(SslProvider.JDK)
                    .build();
        } catch (SSLException | IllegalArgumentException e) {
            throw new TracevaultException(
                    "cannot use " + certificate + " and " + key
                            + " for TLS; they must be PEM, and the key unencrypted PKCS #8 (" + e.getMessage() + ")",
                    e);
        }
    }
}
