package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;

/** The stored form of a session, which docs/internals/formats.md describes. A part is a format number and a run of entries. */
final class StateCodec {
    private static final byte FORMAT = 1;

    // Each entry starts with one of these letters.
    static final byte TEMPLATE = 'T';
    static final byte RATE = 'R';
    static final byte START = 'S';
    static final byte TOTALS = 'C';
    static final byte CONNECTION = 'F';

    private static final int PART_BYTES = 64 << 10;

    /** A template may fill a datagram. */
    private static final int MAX_ENTRY_BYTES = 66 << 10;

    private static final String FILE = "file";
    private static final String IPFIX = "ipfix";

    private final ByteBuffer part = ByteBuffer.allocate(PART_BYTES + MAX_ENTRY_BYTES);
    private final List<String> contents = new ArrayList<>();

    List<SavedState> save(Session session) {
        contents.clear();
        session.save(this);
        endPart();
        String name = nameOf(session.key);
        return contents.stream()
                .map(content -> new SavedState(name, session.heardMicros(), content))
                .toList();
    }

    /** Begins an entry, and returns the buffer for its fields. */
    ByteBuffer entry(byte letter) {
        if (part.position() >= PART_BYTES) {
            endPart();
        }
        if (part.position() == 0) {
            part.put(FORMAT);
        }
        return part.put(letter);
    }

    /** Begins an entry with the times of a version. */
    ByteBuffer entry(byte letter, AnnouncedValues.Version<?> version) {
        return entry(letter).putLong(version.firstMicros()).putLong(version.lastMicros());
    }

    static void restore(SavedState saved, Session session) {
        ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(saved.content()));
        if (in.get() != FORMAT) {
            throw new TracevaultException("the exporters' state was saved by a newer tracevault; upgrade this one");
        }
        while (in.hasRemaining()) {
            session.restore(in.get(), in);
        }
        session.heardAt(saved.heardMicros());
    }

    static Session.Key keyOf(SavedState saved) {
        String[] words = saved.session().split(" ", -1);
        IpAddress address =
                words[0].equals(FILE) ? null : IpAddress.parse(words[0]).orElseThrow();
        return new Session.Key(
                new Sender(address, Long.parseLong(words[1])), words[2].equals(IPFIX), Long.parseLong(words[3]));
    }

    private static String nameOf(Session.Key key) {
        return Objects.toString(key.sender().address(), FILE) + " " + key.sender().stream() + " "
                + (key.ipfix() ? IPFIX : "netflow") + " " + key.domain();
    }

    @SuppressWarnings("ByteBufferBackingArray") // It was allocated here.
    private void endPart() {
        if (part.position() > 0) {
            contents.add(Base64.getEncoder().encodeToString(Arrays.copyOf(part.array(), part.position())));
            part.clear();
        }
    }
}
