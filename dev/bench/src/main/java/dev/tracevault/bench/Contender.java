package dev.tracevault.bench;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A command to time. It runs in an empty folder, so it writes to relative paths.
 *
 * @param computes what it works out, since peers seldom do the very same job
 * @param inputBytes how much it reads, where contenders are compared per byte; otherwise 0
 * @param preparation run before each timing
 * @param check run after each timing, to show that the work was really done
 */
record Contender(
        String name,
        String computes,
        List<String> command,
        long inputBytes,
        Set<Integer> goodStatuses,
        Step preparation,
        Step check) {
    interface Step {
        void run() throws IOException, InterruptedException;
    }

    Contender(String name, List<String> command, long inputBytes) {
        this(name, "The same", command, inputBytes, Set.of(0), () -> {}, () -> {});
    }

    Contender computing(String what) {
        return new Contender(name, what, command, inputBytes, goodStatuses, preparation, check);
    }

    Contender alsoExiting(Integer... statuses) {
        Set<Integer> all = new HashSet<>(goodStatuses);
        all.addAll(List.of(statuses));
        return new Contender(name, computes, command, inputBytes, all, preparation, check);
    }

    Contender preparedBy(Step step) {
        return new Contender(name, computes, command, inputBytes, goodStatuses, step, check);
    }

    Contender checkedBy(Step step) {
        return new Contender(name, computes, command, inputBytes, goodStatuses, preparation, step);
    }
}
