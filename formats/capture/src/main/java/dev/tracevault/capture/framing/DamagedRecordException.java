package dev.tracevault.capture.framing;

/** A record that cannot be read. Nothing after it can be trusted to start where it seems to. */
public final class DamagedRecordException extends Exception {
    private static final long serialVersionUID = 1;

    DamagedRecordException(String message) {
        super(message, null, false, false);
    }

    static DamagedRecordException unknownVersion(String format, int major, int minor) {
        return new DamagedRecordException("a header gives " + format + " version " + major + "." + minor
                + ", which is not read; if Wireshark opens the file, convert it with editcap");
    }

    static DamagedRecordException damaged(String what) {
        return new DamagedRecordException(what + "; the file is damaged there, and pcapfix may recover what follows");
    }
}
