package dev.tracevault.federation;

import dev.tracevault.federation.net.ConnectionMessages;
import dev.tracevault.federation.net.Wire;
import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.roster.RosterMessages;
import dev.tracevault.federation.routing.CanMessages;
import dev.tracevault.federation.store.StoreMessages;
import java.util.List;

/** The types that peers can send. A type's position in the list is its tag on the wire, so add new types at the end. */
public final class Protocol {
    public static final List<Class<?>> TYPES = List.of(
            ConnectionMessages.Hello.class,
            ConnectionMessages.Revoked.class,
            ConnectionMessages.Refusal.class,
            CanMessages.Routed.class,
            CanMessages.Join.class,
            CanMessages.Find.class,
            CanMessages.Introduce.class,
            CanMessages.Found.class,
            CanMessages.Grant.class,
            CanMessages.Heartbeat.class,
            CanMessages.Flood.class,
            StoreMessages.Batch.class,
            StoreMessages.Reply.class,
            QueryMessages.Ask.class,
            QueryMessages.Columns.class,
            QueryMessages.Results.class,
            QueryMessages.Outcome.class,
            QueryMessages.Failure.class,
            QueryMessages.Start.class,
            QueryMessages.Advance.class,
            QueryMessages.Stop.class,
            QueryMessages.Progress.class,
            QueryMessages.Taken.class,
            Relation.Scan.class,
            Relation.Filter.class,
            Relation.Project.class,
            Relation.HashJoin.class,
            Relation.FetchJoin.class,
            Relation.Group.class,
            Relation.Balance.class,
            Expression.Field.class,
            Expression.Constant.class,
            Expression.Call.class,
            RosterMessages.Members.class,
            RosterMessages.RosterDigest.class);

    public static final Wire WIRE = new Wire(TYPES);

    private Protocol() {}
}
