package dev.tracevault.model;

/** What a column means, whatever its name. Filters such as {@code --src} and {@code --port} find their columns by role. */
public enum ColumnRole {
    /** The address of the sender, or of the client. */
    SOURCE_ADDRESS,
    /** The address of the receiver, or of the server. */
    DESTINATION_ADDRESS,
    /** Another machine that the row is about, such as the one that wrote a log line. */
    OTHER_HOST,
    PORT,
    IP_PROTOCOL,
    EXPORTER,
    INTERFACE,
    USER,
    DOMAIN_NAME,
    /** Addresses with commas between them, such as a DNS answer's. */
    ADDRESS_LIST,
    /** Domain names with commas between them. */
    DOMAIN_LIST,
    /** A fingerprint, a digest or a Community ID, which is only ever looked up whole. */
    IDENTIFIER,
    /** The id of the captured connection that the row belongs to. */
    CONNECTION_ID,
    /** Names that no filter tests. A pseudonymised export replaces them, where it would leave free text out. */
    OTHER_NAME,
    /** An encrypted column that cannot name a machine, a person or a resource. A pseudonymised export keeps it. */
    IMPERSONAL,
    /** A digest, or binary data in Base64. Its letters spell a name only by chance, so {@code forget} ignores them. */
    ENCODED;

    /** Whether a file's index holds the values of columns with this role. */
    public boolean isSearchable() {
        return switch (this) {
            case SOURCE_ADDRESS,
                    DESTINATION_ADDRESS,
                    OTHER_HOST,
                    EXPORTER,
                    USER,
                    DOMAIN_NAME,
                    ADDRESS_LIST,
                    DOMAIN_LIST,
                    IDENTIFIER -> true;
            default -> false;
        };
    }
}
