package dev.tracevault.server.internal;

import dev.tracevault.model.internal.TracevaultException;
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
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

/** A server's certificate chain and its PKCS #8 private key, both in PEM. */
public record TlsFiles(Path certificate, Path key) {
    /** For a client that trusts just the certificates in this PEM file. */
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
        try {
            return (JdkSslContext) SslContextBuilder.forServer(certificate.toFile(), key.toFile())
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
