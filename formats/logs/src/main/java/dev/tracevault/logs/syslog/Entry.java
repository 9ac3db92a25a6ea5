package dev.tracevault.logs.syslog;

import java.io.Serializable;

/**
 * What a logger recorded, whatever its format.
 *
 * @param host empty if the line names none
 * @param program empty if the line names none
 * @param pid empty if the line names none
 */
public record Entry(Timestamp stamp, String host, String program, String pid, String message) implements Serializable {}
