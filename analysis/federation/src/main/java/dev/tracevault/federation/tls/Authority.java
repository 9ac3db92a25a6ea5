package dev.tracevault.federation.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A federation's certificate authority: a folder with its own identity, its members' certificates and the revoked ones. */
public final class Authority {
    private static final Pattern SITE_NAME = Pattern.compile("[a-z0-9][a-z0-9._-]{0,62}");

    private final Path folder;
    private final Identity own;

    private Authority(Path folder, Identity own) {
        this.folder = folder;
        this.own = own;
    }

    public static Authority create(Path folder) {
        KeyPair keys = Certificates.newKeys();
        // The name contains a space, which a site's name cannot, so no site can pose as the authority.
        String name = "tracevault federation " + HexFormat.of().formatHex(SecretKey.randomBytes(4));
        X509Certificate certificate = Certificates.issue(name, keys.getPublic(), name, keys.getPrivate());
        Identity own = new Identity(
                keys.getPrivate(),
                certificate,
                certificate,
                SecretKey.generate(),
                Revocations.parse(
                        Certificates.revocationList(Set.of(), null, certificate, keys.getPrivate()), certificate));
        DurableFiles.createFolders(List.of(folder, folder.resolve("members")), DurableFiles.PRIVATE_FOLDER);
        own.writeNew(folder.resolve("authority.json"));
        return new Authority(folder, own);
    }

    public static Authority open(Path folder) {
        return new Authority(
                folder,
                Identity.fromJson(Identity.readJson(
                        folder.resolve("authority.json"), "a federation's authority; make one with 'peer init'")));
    }

    public Path revocationsFile() {
        return folder.resolve("revoked.crl");
    }

    public void invite(String name, Path out) {
        Path member = memberFile(name);
        if (certificateOf(name)
                .filter(certificate -> !revoked().includes(certificate))
                .isPresent()) {
            throw new TracevaultException(
                    name + " has been invited already; revoke it first to give it a new identity");
        }
        Identity identity = issue(name);
        identity.writeNew(out);
        DurableFiles.replace(
                member,
                Path.of(member + ".tmp"),
                Certificates.textOf(identity.certificate()).getBytes(UTF_8));
    }

    /**
     * Revokes a site and replaces the pseudonym key, unless that has been done already. Returns an identity with which
     * to send the new list to a peer.
     */
    public Identity revoke(String name) {
        X509Certificate certificate =
                certificateOf(name).orElseThrow(() -> new TracevaultException(name + " has not been invited"));
        Revocations before = revoked();
        Set<BigInteger> serials = new TreeSet<>(before.serials());
        if (serials.add(certificate.getSerialNumber()) || before.newKey() == null) {
            // The authority's own copy of the new key is in the list too, so one write both revokes the site and
            // replaces the key.
            List<X509Certificate> remaining = Stream.concat(Stream.of(own.certificate()), members().stream())
                    .filter(member -> !serials.contains(member.getSerialNumber()))
                    .toList();
            KeyEnvelopes newKey = KeyEnvelopes.seal(SecretKey.generate(), remaining);
            String list = Certificates.revocationList(serials, newKey, own.certificate(), own.key());
            new Revocations(list, serials, newKey).write(revocationsFile());
        }
        return issue("the authority");
    }

    private Identity issue(String name) {
        KeyPair keys = Certificates.newKeys();
        Revocations revoked = revoked();
        return new Identity(
                keys.getPrivate(),
                Certificates.issue(name, keys.getPublic(), own.name(), own.key()),
                own.certificate(),
                own.pseudonymKeyUnder(revoked).orElseThrow(),
                revoked);
    }

    private List<X509Certificate> members() {
        Path members = folder.resolve("members");
        try (Stream<Path> files = Files.list(members)) {
            return files.filter(file -> file.toString().endsWith(".crt"))
                    .flatMap(file -> certificateIn(file).stream())
                    .toList();
        } catch (IOException e) {
            throw FileErrors.cannot("read", members, e);
        }
    }

    private Revocations revoked() {
        return own.revoked().orThoseIn(revocationsFile(), own.certificate());
    }

    private Optional<X509Certificate> certificateOf(String name) {
        return certificateIn(memberFile(name));
    }

    private static Optional<X509Certificate> certificateIn(Path file) {
        return DurableFiles.readIfPresent(file).map(text -> Certificates.certificateOf(new String(text, UTF_8)));
    }

    private Path memberFile(String name) {
        if (!SITE_NAME.matcher(name).matches()) {
            throw new TracevaultException("a site's name has up to 63 lower-case letters, digits, dots, - and _");
        }
        return folder.resolve("members").resolve(name + ".crt");
    }
}
