package dev.tracevault.cluster.internal.hive;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.hive.HiveTable;
import dev.tracevault.vault.hive.Metastores;
import dev.tracevault.vault.hive.Metastores.Outcome;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** Uses only Hive's generated Thrift client, because HiveMetaStoreClient would bring most of Hive with it. */
public final class ThriftMetastores implements Metastores {
    private static final int DEFAULT_PORT = 9083;
    private static final int CONNECT_MILLIS = 10_000;
    private static final int ANSWER_MILLIS = 120_000;

    @Override
    public List<Outcome> register(URI metastore, String database, List<HiveTable> tables) {
        int port = metastore.getPort() < 0 ? DEFAULT_PORT : metastore.getPort();
        try (TSocket socket =
                new TSocket(new TConfiguration(), metastore.getHost(), port, ANSWER_MILLIS, CONNECT_MILLIS)) {
            socket.open();
            ThriftHiveMetastore.Client client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
            // The metastore creates the folders of empty tables. Name our user, so that the folders do not belong to
            // the metastore's.
            UserGroupInformation user = UserGroupInformation.getCurrentUser();
            client.set_ugi(user.getUserName(), List.of(user.getGroupNames()));
            return new HiveRegistration(client, database, user.getShortUserName()).run(tables);
        } catch (TTransportException e) {
            throw new TracevaultException(
                    "no answer from the metastore " + metastore + ": " + reasonOf(e)
                            + "\nIf it needs Kerberos or TLS, run the statements that 'tracevault catalog' prints instead.",
                    e);
        } catch (TException | IOException e) {
            throw new TracevaultException("cannot register with the metastore " + metastore + ": " + reasonOf(e), e);
        }
    }

    private static String reasonOf(Throwable failure) {
        return failure.getCause() != null
                ? reasonOf(failure.getCause())
                : Objects.requireNonNullElse(failure.getMessage(), "it closed the connection");
    }
}
