package dev.tracevault.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The bearer tokens that a server accepts. */
public final class Tokens {
    private static final int MIN_LENGTH = 8;
    private static final String SCHEME = "Bearer ";

    private final Map<Role, byte[]> digests = new EnumMap<>(Role.class);

    public Tokens(Map<Role, String> tokens) {
        tokens.forEach((role, token) -> {
            if (token.length() < MIN_LENGTH || Collections.frequency(tokens.values(), token) > 1) {
                throw new TracevaultException(
                        "each token must be different, and at least " + MIN_LENGTH + " characters long");
            }
            digests.put(role, digestOf(token));
        });
    }

    public static String generate() {
        return HexFormat.of().formatHex(SecretKey.randomBytes(20));
    }

    /** Returns the role of the token in an Authorization header, or empty if the token is missing or unknown. */
    Optional<Role> roleOf(@Nullable String authorization) {
        if (authorization == null || !authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return Optional.empty();
        }
        byte[] given = digestOf(authorization.substring(SCHEME.length()).strip());
        return digests.entrySet().stream()
                .filter(known -> MessageDigest.isEqual(known.getValue(), given))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    private static byte[] digestOf(String token) {
        return Digests.sha256().digest(token.getBytes(UTF_8));
    }
}
