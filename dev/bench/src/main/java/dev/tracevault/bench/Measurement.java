package dev.tracevault.bench;

/** One run of a process. Without GNU time, only the elapsed time is known, and the rest is NaN. */
record Measurement(double seconds, double cpuSeconds, double peakResidentBytes) {}
