package dev.tracevault.bench;

import java.nio.file.Path;

/** A folder with one large input of each kind. */
record Inputs(Path folder) {
    static final String NAMES = "capture.pcap, flows.pcap (a capture of flow exports) and auth.log";

    String capture() {
        return file("capture.pcap");
    }

    String flows() {
        return file("flows.pcap");
    }

    String log() {
        return file("auth.log");
    }

    private String file(String name) {
        return folder.resolve(name).toAbsolutePath().toString();
    }
}
