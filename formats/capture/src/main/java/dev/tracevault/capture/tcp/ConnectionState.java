package dev.tracevault.capture.tcp;

/** How far a connection got. */
public enum ConnectionState {
    UNANSWERED("unanswered"),
    REFUSED("refused"),
    ESTABLISHED("established"),
    CLOSED("closed"),
    RESET("reset"),
    JOINED_MID_STREAM("joined mid-stream");

    private final String label;

    ConnectionState(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
