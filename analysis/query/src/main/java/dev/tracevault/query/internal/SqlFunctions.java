package dev.tracevault.query.internal;

import java.util.List;

/** The SQL functions that every engine adds to its own. */
public final class SqlFunctions {
    public record Description(String name, String signature, String text) {}

    private SqlFunctions() {}

    /** Those that are written in SQL, as {@code CREATE MACRO} statements. */
    public static String macros() {
        return Resources.text("macros.sql");
    }

    public static List<Description> descriptions() {
        return List.of(
                describe("in_subnet", "ip, cidr", "Whether an address is in a subnet such as '10.0.0.0/8'"),
                describe("subnet", "ip, v4_bits, v6_bits", "An address's subnet, such as '192.0.2.0/24'"),
                describe("geo_country", "ip", "An address's country code, from the database given to --geo"),
                describe("asn", "ip", "An address's AS number, from the database given to --geo"),
                describe("try_asn", "ip", "As asn, but NULL instead of an error if there is no such database"),
                describe("protocol_name", "protocol", "The name of an IP protocol number, such as 'TCP'"),
                describe("bucket", "ts, seconds", "The start of the window that holds a time"),
                describe("buckets", "ts, end_ts, seconds", "A list of the starts of the windows that a span touches"),
                describe(
                        "bucket_share",
                        "total, ts, end_ts, window_start, seconds",
                        "One window's part of a total that is spread evenly over a span"),
                describe("request_url", "host, uri, server_ip, server_port", "The whole URL of an HTTP request"),
                describe("canonical_url", "url", "A URL in the form that request_url gives"),
                describe("url_host", "url", "A URL's host, in lower case and without its port"),
                describe("round_to", "number, places", "A number rounded to decimal places, alike on every engine"),
                describe(
                        "is_new",
                        "ts, previous_ts, seconds",
                        "1 unless the time before it is at most this long ago, and then 0"),
                describe(
                        "is_probe",
                        "protocol, tcp_flags, packets, src_port, dst_port, icmp_type",
                        "Whether a flow could be part of a scan"),
                describe("url_authority", "ip, port", "An address and a port, as a URL has them"),
                describe("explode", "list", "One row for each item of a list"));
    }

    private static Description describe(String name, String parameters, String text) {
        return new Description(name, name + "(" + parameters + ")", text);
    }
}
