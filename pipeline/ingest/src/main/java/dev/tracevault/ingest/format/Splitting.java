package dev.tracevault.ingest.format;

/** How a cluster divides inputs among its tasks. Each way gives the rows that one decoder would give. */
public enum Splitting {
    /** Each file goes to one task. Files that depend on one another all go to the same task, in order. */
    BY_FILE,
    /** Records are independent, so each block of a file goes to a task of its own. */
    BY_BLOCK,
    /** A log's lines are shuffled, so that one task reads all the lines of a host. */
    BY_HOST,
    /** A capture's packets are shuffled, so that one task reads all the packets of a conversation. */
    BY_CONVERSATION,
    /** A capture's packets are shuffled, so that one task reads all the datagrams of a flow exporter. */
    BY_EXPORTER
}
