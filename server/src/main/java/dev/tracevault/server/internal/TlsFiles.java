package dev.tracevault.server.internal;

import dev.tracevault.model.internal.TracevaultException;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.nio.file.Path;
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
