package dev.tracevault.capture.dns;

import java.util.List;

/** Record types and response codes, from IANA's registry of DNS parameters. */
final class DnsCodes {
    static final int A = 1;
    static final int AAAA = 28;

    private static final int NS = 2;
    private static final int CNAME = 5;
    private static final int PTR = 12;
    private static final int MX = 15;
    private static final int SRV = 33;
    private static final List<String> RESPONSE_CODES = List.of(
            "NOERROR",
            "FORMERR",
            "SERVFAIL",
            "NXDOMAIN",
            "NOTIMP",
            "REFUSED",
            "YXDOMAIN",
            "YXRRSET",
            "NXRRSET",
            "NOTAUTH",
            "NOTZONE");

    private DnsCodes() {}

    /** The offset of the target name in the data of a record of this type, or -1 if the type has none. */
    static int targetOffset(int type) {
        return switch (type) {
            case NS, CNAME, PTR -> 0;
            case MX -> 2;
            case SRV -> 6;
            default -> -1;
        };
    }

    static String typeName(int type) {
        return switch (type) {
            case A -> "A";
            case NS -> "NS";
            case CNAME -> "CNAME";
            case 6 -> "SOA";
            case 10 -> "NULL";
            case PTR -> "PTR";
            case 13 -> "HINFO";
            case MX -> "MX";
            case 16 -> "TXT";
            case AAAA -> "AAAA";
            case 29 -> "LOC";
            case SRV -> "SRV";
            case 35 -> "NAPTR";
            case 43 -> "DS";
            case 44 -> "SSHFP";
            case 46 -> "RRSIG";
            case 47 -> "NSEC";
            case 48 -> "DNSKEY";
            case 52 -> "TLSA";
            case 64 -> "SVCB";
            case 65 -> "HTTPS";
            case 249 -> "TKEY";
            case 251 -> "IXFR";
            case 252 -> "AXFR";
            case 255 -> "ANY";
            case 257 -> "CAA";
            default -> "TYPE" + type; // RFC 3597
        };
    }

    static String responseCodeName(int code) {
        return code < RESPONSE_CODES.size() ? RESPONSE_CODES.get(code) : "RCODE" + code;
    }
}
