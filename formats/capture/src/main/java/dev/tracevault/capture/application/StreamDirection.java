package dev.tracevault.capture.application;

import dev.tracevault.capture.http.HttpReader;
import dev.tracevault.capture.protocol.MessageReader;
import dev.tracevault.capture.stream.PayloadView;
import dev.tracevault.capture.stream.StreamAssembler;
import dev.tracevault.capture.stream.StreamReader;
import dev.tracevault.capture.tls.TlsReader;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a TCP stream. While no reader is following it, the start of each segment is tried, which is how a
 * capture that starts mid-stream, a hole, STARTTLS and a tunnel's inside are all picked up.
 */
final class StreamDirection implements StreamReader {
    /** After this much that nothing recognises, later segments are no longer worth copying to put them in order. */
    private static final int MAX_UNRECOGNISED_BYTES = 8 << 10;

    private final ApplicationLayer applications;
    private final boolean fromFirst;
    private final StreamAssembler assembler;
    private @Nullable MessageReader reader;
    private boolean followsGap;
    private int unrecognisedBytes;
    private boolean sentEncryptedData;

    StreamDirection(ApplicationLayer applications, boolean fromFirst, boolean fromStart, PayloadView segment, int firstSequence) {
        this.applications = applications;
        this.fromFirst = fromFirst;
        this.followsGap = !fromStart;
        this.assembler = new StreamAssembler(this, segment, firstSequence);
    }

    StreamAssembler assembler() {
        return assembler;
    }

    @Override
    public void read(PayloadView segment) {
        if (reader != null) {
            int start = segment.position();
            boolean guess = reader.isTentative();
            if (reader.read(segment)) {
                return;
            }
            if (guess) {
                segment.rewind(start);
            }
            reader = null;
            followsGap = true;
        }
        // The second try is for what follows a preamble, such as CONNECT or a proxy's header, in the same segment.
        for (int tries = 0, tried = -1;
                tries < 2 && reader == null && segment.remaining() > 0 && segment.position() != tried;
                tries++) {
            tried = segment.position();
            tryNewReader(segment);
        }
    }

    @Override
    public void gap() {
        if (reader == null ? !followsGap : reader.needsOrder()) {
            applications.noteHole();
            abandon();
        }
        followsGap = true;
    }

    @Override
    public boolean needsOrder() {
        return reader == null ? unrecognisedBytes < MAX_UNRECOGNISED_BYTES : reader.needsOrder();
    }

    /** The other side is speaking HTTP, so a message may start here soon, however long nothing was recognised. */
    void expectMessageIf(StreamDirection opposite) {
        if (opposite.reader instanceof HttpReader) {
            unrecognisedBytes = 0;
        }
    }

    boolean sentEncryptedData() {
        return sentEncryptedData;
    }

    void flush() {
        assembler.flush();
        abandon();
    }

    int heldBytes() {
        return assembler.heldBytes() + (reader == null ? 0 : reader.heldBytes());
    }

    private void tryNewReader(PayloadView segment) {
        boolean encrypted = TlsReader.startsEncryptedData(segment);
        sentEncryptedData |= encrypted;
        int length = segment.remaining();
        MessageReader candidate = applications.readerFor(segment, fromFirst, followsGap);
        if (candidate != null && candidate.read(segment)) {
            reader = candidate;
            unrecognisedBytes = 0;
        } else {
            followsGap = true;
            unrecognisedBytes = encrypted ? MAX_UNRECOGNISED_BYTES : Math.min(unrecognisedBytes + length, MAX_UNRECOGNISED_BYTES);
        }
    }

    private void abandon() {
        if (reader != null) {
            reader.abandon();
            reader = null;
            followsGap = true;
        }
    }
}
