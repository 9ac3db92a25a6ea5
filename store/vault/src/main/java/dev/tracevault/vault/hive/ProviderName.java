package dev.tracevault.vault.hive;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.policy.Masking;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A value of {@code orc.key.provider}, such as {@code tracevault:VAULT[,VAULT...]}. ORC caches one provider for each
 * name and ignores later settings, so the name itself must say which vaults and masks to use.
 */
record ProviderName(List<String> vaults, Masking masking) {
    static final String PROPERTY = "orc.key.provider";

    /** Returns empty if the name belongs to another provider. */
    static Optional<ProviderName> parse(String name) {
        if (!name.startsWith(prefixOf(Masking.NONE))) {
            return Optional.empty();
        }
        String[] kindAndVaults = name.split(":", 2);
        Masking masking = Stream.of(Masking.values())
                .filter(kind -> prefixOf(kind).equals(kindAndVaults[0])
                        && kindAndVaults.length == 2
                        && !kindAndVaults[1].isBlank())
                .findFirst()
                .orElseThrow(() -> new TracevaultException(PROPERTY + " is '" + name + "'; write "
                        + Stream.of(Masking.values())
                                .map(kind -> prefixOf(kind) + ":VAULT")
                                .collect(Collectors.joining(" or "))
                        + ", with commas between several vaults"));
        return Optional.of(new ProviderName(
                Stream.of(kindAndVaults[1].split(",")).map(String::strip).toList(), masking));
    }

    @Override
    public String toString() {
        return prefixOf(masking) + ":" + String.join(",", vaults);
    }

    private static String prefixOf(Masking masking) {
        return switch (masking) {
            case NONE -> "tracevault";
            case MISSING_KEYS -> "tracevault-masked";
            case ALL -> "tracevault-masks-only";
        };
    }
}
