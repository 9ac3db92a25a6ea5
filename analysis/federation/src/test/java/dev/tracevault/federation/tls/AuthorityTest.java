package dev.tracevault.federation.tls;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthorityTest {
    @TempDir
    Path folder;

    private Authority authority;

    @BeforeEach
    void found() {
        authority = Authority.create(folder.resolve("ca"));
    }

    @Test
    void eachRevocationGivesANewKeyToThoseWhoRemain() {
        Identity oslo = invite("oslo");
        Identity lima = invite("lima");
        Identity pune = invite("pune");
        authority.revoke("lima");
        Optional<String> second = keyOf(oslo);
        Identity late = invite("late");
        authority.revoke("lima");

        assertThat(second)
                .isPresent()
                .isNotEqualTo(Optional.of(lima.pseudonymKey().id()));
        assertThat(second).isEqualTo(keyOf(oslo)).isEqualTo(keyOf(pune)).isEqualTo(keyOf(late));
        assertThat(keyOf(lima)).isEmpty();
        assertThatThrownBy(() -> requireNonNull(late.revoked().newKey()).open(oslo.certificate(), lima.key()))
                .isInstanceOf(IllegalArgumentException.class);

        authority.revoke("pune");
        assertThat(keyOf(oslo)).isPresent().isNotEqualTo(second).isEqualTo(keyOf(late));
    }

    @Test
    void aRevocationOfFormatOneCanBeRepeatedToReplaceTheKey() throws IOException {
        invite("oslo");
        Identity lima = invite("lima");
        for (Path file : List.of(folder.resolve("oslo"), folder.resolve("ca/authority.json"))) {
            Files.writeString(file, Files.readString(file).replaceFirst("(\"format\"[ :]+)2", "$11"));
        }
        Identity oslo = Identity.read(folder.resolve("oslo"));
        authority = Authority.open(folder.resolve("ca"));
        Identity own = Identity.read(folder.resolve("ca/authority.json"));
        Files.writeString(
                authority.revocationsFile(),
                Certificates.revocationList(
                        Set.of(lima.certificate().getSerialNumber()), null, own.certificate(), own.key()));
        Revocations old = oslo.revoked().orThoseIn(authority.revocationsFile(), oslo.authority());
        assertThat(keyOf(oslo)).contains(lima.pseudonymKey().id());

        assertThat(authority.revoke("lima").revoked().isNewerThan(old)).isTrue();
        assertThat(keyOf(oslo).orElseThrow()).isNotEqualTo(lima.pseudonymKey().id());
    }

    private Identity invite(String name) {
        authority.invite(name, folder.resolve(name));
        return Identity.read(folder.resolve(name));
    }

    private Optional<String> keyOf(Identity member) {
        return member.pseudonymKeyUnder(member.revoked().orThoseIn(authority.revocationsFile(), member.authority()))
                .map(SecretKey::id);
    }
}
