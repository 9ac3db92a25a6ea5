package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.Blocks;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.seal.internal.Destination;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A hidden folder in which Spark tasks write the pieces of output files, which are then joined. */
record PieceFolder(String folder, String shownAs, boolean secret) implements Serializable {
    /** The names of one output file's pieces, in order. */
    record PieceList(ArrayList<String> names) implements Serializable {}

    /** Writes a piece and returns its name. The name is random, so that two attempts at a task do not collide. */
    String write(OutputTarget.Filler filler) throws IOException {
        String name = UUID.randomUUID().toString();
        try (FileDestination piece = new FileDestination(path(name), Places.of(shownAs), secret)) {
            filler.fill(Destination.of(piece.at(0)));
            piece.sync();
        }
        return name;
    }

    String write(byte[] content) throws IOException {
        return write(destination -> {
            destination.at(0).write(content);
            return content.length;
        });
    }

    /**
     * Joins each list of pieces into one file. HDFS joins their blocks without copying; on any other store, a task
     * copies them.
     */
    List<Path> join(List<PieceList> pieceLists, Tasks tasks) throws IOException {
        if (!Blocks.canJoin(Places.of(folder))) {
            return tasks.map(this, pieceLists, PieceFolder::copy).stream()
                    .map(this::path)
                    .toList();
        }
        for (PieceList pieceList : pieceLists) {
            Blocks.join(pieceList.names().stream().map(this::path).toList());
        }
        return pieceLists.stream()
                .map(pieceList -> path(pieceList.names().get(0)))
                .toList();
    }

    private String copy(PieceList pieceList) throws IOException {
        return pieceList.names().size() == 1
                ? pieceList.names().get(0)
                : write(destination -> {
                    long bytes = 0;
                    for (String name : pieceList.names()) {
                        try (InputStream piece = new BufferedInputStream(Files.newInputStream(path(name)), 1 << 20)) {
                            OutputStream out = new BufferedOutputStream(destination.at(bytes), 1 << 20);
                            bytes += piece.transferTo(out);
                            out.flush();
                        }
                    }
                    return bytes;
                });
    }

    private Path path(String name) {
        return Places.of(folder).resolve(name);
    }
}
