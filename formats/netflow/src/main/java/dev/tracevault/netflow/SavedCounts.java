package dev.tracevault.netflow;

import dev.tracevault.model.scope.Bounds;
import java.util.List;

/**
 * Edits the saved running totals and firewall connections. They say what the vault has counted, so they must go when
 * those rows do, or the same reports would add nothing when they are read again.
 */
public final class SavedCounts {
    private SavedCounts() {}

    /** Returns what is left of a part without the flows whose latest report is within these times. */
    public static List<SavedState> without(SavedState part, Bounds reported) {
        Session session = new Session(StateCodec.keyOf(part));
        StateCodec.restore(part, session);
        boolean hadTotals = session.totals.forget(reported);
        boolean hadConnections = session.connections.forget(reported);
        return hadTotals || hadConnections ? new StateCodec().save(session) : List.of(part);
    }

    public static boolean anyIn(SavedState part) {
        return !without(part, Bounds.ALL).equals(List.of(part));
    }
}
