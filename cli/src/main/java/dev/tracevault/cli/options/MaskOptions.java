package dev.tracevault.cli.options;

import dev.tracevault.vault.policy.Masking;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Whether masks are shown in the place of encrypted values. */
public final class MaskOptions {
    @Option(
            names = "--masked",
            scope = ScopeType.INHERIT,
            description = "Show the mask of every encrypted column, whatever keys you have.")
    private boolean masksAll;

    @Option(
            names = "--mask-missing",
            scope = ScopeType.INHERIT,
            description = "Show masks for the columns whose keys you lack, instead of failing.")
    private boolean masksMissing;

    public Masking value() {
        return masksAll ? Masking.ALL : masksMissing ? Masking.MISSING_KEYS : Masking.NONE;
    }
}
