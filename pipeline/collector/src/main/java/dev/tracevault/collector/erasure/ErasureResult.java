package dev.tracevault.collector.erasure;

import java.util.List;

/**
 * What an erasure removed, and what it left.
 *
 * @param files the files of evidence and the damaged files that were dropped
 * @param records those of spools and audit journals
 * @param remains a sentence for each place that still holds the value or may, with what to do about it
 * @param unseenSpools how many spools have fed the vault, but were not searched
 */
public record ErasureResult(
        long rows, long blankedRows, long files, long records, List<String> remains, long unseenSpools) {}
