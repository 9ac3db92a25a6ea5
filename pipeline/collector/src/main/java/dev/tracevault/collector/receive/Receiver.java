package dev.tracevault.collector.receive;

import java.io.Closeable;

/** Something that the collector listens to. It is running once it is made, and closing it first takes what has arrived. */
public interface Receiver extends Closeable {
    /** Such as "flows on udp 127.0.0.1:2055". */
    String description();
}
