package dev.tracevault.cli;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.Quantities;
import dev.tracevault.cli.output.Units;

/** The budget of memory. The launcher's memory.sh chooses and divides it, since a heap is sized before Java starts. */
final class MemoryBudget {
    static final String OPTION = "--memory";

    private MemoryBudget() {}

    /** Refuses a budget that the launcher did not see, and which would therefore be ignored. */
    static void requireApplied(String size) {
        long bytes = Quantities.bytes(OPTION, size);
        String applied = System.getProperty("tracevault.memory.asked", "");
        if (applied.isEmpty() || Quantities.bytes(OPTION, applied) != bytes) {
            throw new UsageException(OPTION + " works only where the tracevault script can read it before Java starts:"
                    + " on its command line, in a --config file that is not a pipe, or as TRACEVAULT_MEMORY");
        }
    }

    /** The message for an OutOfMemoryError, which means that the heap is full or that no more threads can start. */
    static String describeExhaustion() {
        String heap = "out of memory with a heap of "
                + Units.bytes((double) Runtime.getRuntime().maxMemory());
        Long budgetMib = Long.getLong("tracevault.memory.budgetMib");
        if (budgetMib == null) {
            return heap + "; allow more with Java's -Xmx, or the tracevault script's " + OPTION;
        }
        return heap + ", in a budget of " + Units.bytes((double) (budgetMib << 20)) + " that "
                + System.getProperty("tracevault.memory.setBy") + " sets; raise " + OPTION
                + " as far as the process's limits allow, or give the heap more of it with TRACEVAULT_JAVA_OPTS=-XmxSIZE";
    }
}
