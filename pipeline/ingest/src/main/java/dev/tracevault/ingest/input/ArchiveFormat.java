package dev.tracevault.ingest.input;

import java.io.IOException;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;

/** Reads the files of one kind of archive. */
interface ArchiveFormat {
    static Optional<ArchiveFormat> of(byte[] head) {
        if (TarArchiveInputStream.matches(head, head.length)) {
            return Optional.of(TarMembers::read);
        }
        return ZipArchiveInputStream.matches(head, head.length) ? Optional.of(ZipMembers::read) : Optional.empty();
    }

    /** After an {@code IOException}, the members that were added so far are still good. */
    void read(Input archive, Unpacking into) throws IOException;
}
