package dev.tracevault.keys.internal;

import dev.tracevault.model.Protection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of the keys that have a fixed meaning. A vault's policy may add other keys. */
public final class KeyNames {
    /** The key that signs a vault's settings and commits. */
    public static final String SIGNING = "signing";

    public static final String PSEUDONYMS = "pseudonyms";

    /** The key that protects sealed files outside vaults. */
    public static final String SEAL = "seal";

    /** The standard column keys, one for each kind of {@link Protection}. */
    public static final List<String> FOR_COLUMNS = Stream.of(Protection.values())
            .filter(protection -> protection != Protection.NONE)
            .map(Protection::keyName)
            .toList();

    /** The keys that encrypt no column, and are never rotated. */
    public static final List<String> SPECIAL = List.of(SIGNING, PSEUDONYMS, SEAL);

    public static final Pattern FORM = Pattern.compile("[a-z][a-z0-9_]{0,62}");

    private KeyNames() {}
}
