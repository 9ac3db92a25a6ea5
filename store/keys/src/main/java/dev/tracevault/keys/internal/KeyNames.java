package dev.tracevault.keys.internal;

import dev.tracevault.model.Protection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys that have a fixed meaning. A vault's policy may add others. */
public final class KeyNames {
    /** Signs a vault's settings and commits. */
    public static final String SIGNING = "signing";

    public static final String PSEUDONYMS = "pseudonyms";

    /** Protects sealed files outside vaults. */
    public static final String SEAL = "seal";

    /** One for each kind of protected column. */
    public static final List<String> FOR_COLUMNS = Stream.of(Protection.values())
            .filter(protection -> protection != Protection.NONE)
            .map(Protection::keyName)
            .toList();

    /** These encrypt no column, and so are never rotated. */
    public static final List<String> SPECIAL = List.of(SIGNING, PSEUDONYMS, SEAL);

    public static final Pattern FORM = Pattern.compile("[a-z][a-z0-9_]{0,62}");

    private KeyNames() {}
}
