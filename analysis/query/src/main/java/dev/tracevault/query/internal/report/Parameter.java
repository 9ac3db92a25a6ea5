package dev.tracevault.query.internal.report;

import org.jspecify.annotations.Nullable;

/** A report's option. One without a default is required, and is given as the positional argument. */
public record Parameter(
        String name,
        String type,
        String description,
        @Nullable String defaultValue) {}
