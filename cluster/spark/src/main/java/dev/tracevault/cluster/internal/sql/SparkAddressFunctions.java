package dev.tracevault.cluster.internal.sql;

import dev.tracevault.cluster.spark.EncryptedBroadcast;
import dev.tracevault.query.internal.AddressFunctions;
import dev.tracevault.query.internal.GeoDatabases;
import java.io.Serializable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Gives Spark the {@link AddressFunctions}. Each task gets a copy of this object. */
final class SparkAddressFunctions implements Serializable {
    private static final long serialVersionUID = 1;

    private final @Nullable EncryptedBroadcast<GeoDatabases.Copy> geo;
    private transient @Nullable AddressFunctions functions;

    private SparkAddressFunctions(@Nullable EncryptedBroadcast<GeoDatabases.Copy> geo) {
        this.geo = geo;
    }

    static void register(SparkSession spark, GeoDatabases.Copy geo) {
        // Apart, so that an executor fetches the databases only for a query that uses them.
        SparkAddressFunctions plain = new SparkAddressFunctions(null);
        SparkAddressFunctions located = new SparkAddressFunctions(new EncryptedBroadcast<>(spark, geo));
        UDF2<String, String, @Nullable Boolean> inSubnet = plain::inSubnet;
        UDF3<String, Long, Long, @Nullable String> subnet = plain::subnet;
        UDF1<String, @Nullable String> geoCountry = located::geoCountry;
        UDF1<String, @Nullable Long> asn = located::asn;
        UDF1<String, @Nullable Long> tryAsn = located::tryAsn;
        spark.udf().register("java_try_asn", tryAsn, DataTypes.LongType);
        spark.udf().register("java_in_subnet", inSubnet, DataTypes.BooleanType);
        spark.udf().register("java_subnet", subnet, DataTypes.StringType);
        spark.udf().register("java_geo_country", geoCountry, DataTypes.StringType);
        spark.udf().register("java_asn", asn, DataTypes.LongType);
    }

    private @Nullable Boolean inSubnet(@Nullable String ip, @Nullable String cidr) {
        return functions().inSubnet(ip, cidr);
    }

    private @Nullable String subnet(@Nullable String ip, @Nullable Long v4Bits, @Nullable Long v6Bits) {
        return functions().subnet(ip, v4Bits, v6Bits);
    }

    private @Nullable String geoCountry(@Nullable String ip) {
        return functions().geoCountry(ip);
    }

    private @Nullable Long asn(@Nullable String ip) {
        return functions().asn(ip);
    }

    private @Nullable Long tryAsn(@Nullable String ip) {
        return functions().tryAsn(ip);
    }

    private AddressFunctions functions() {
        if (functions == null) {
            functions = new AddressFunctions(
                    geo == null ? GeoDatabases.NONE : geo.get().open());
        }
        return functions;
    }
}
