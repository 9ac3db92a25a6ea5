package dev.tracevault.netflow;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the words that nfdump prints in place of numbers. */
final class NfdumpWords {
    /**
     * The names of IP protocols from 0 on, ten to a line. nfdump prints the others as numbers, and calls both 35 and 38
     * IDPR.
     */
    private static final List<String> PROTOCOLS = List.of("""
            0 ICMP IGMP GGP IPIP ST TCP CBT EGP IGP
            BBN NVPII PUP ARGUS ENCOM XNET CHAOS UDP MUX DCN
            HMP PRM XNS TRNK1 TRNK2 LEAF1 LEAF2 RDP IRTP ISO-4
            NETBK MFESP MEINP DCCP 3PC IDPR XTP DDP IDPR TP++
            IL IPV6 SDRP RTE6 FRAG6 IDRP RSVP GRE MHRP BNA
            ESP AH INLSP SWIPE NARP MOBIL TLSP SKIP ICMP6 NOHE6
            OPTS6 HOST CFTP NET SATNT KLAN RVD IPPC FS SATM
            VISA IPCV CPNX CPHB WSN PVP BSATM SUNND WBMON WBEXP
            ISOIP VMTP SVMTP VINES TTP NSIGP DGP TCF EIGRP OSPF
            S-RPC LARP MTP AX.25 OS MICP SCCSP ETHIP ENCAP 99
            GMTP IFMP PNNI PIM ARIS SCPS QNX A/N IPCMP SNP
            CPQPP IPXIP VRRP PGM 0HOP L2TP DDX IATP STP SRP
            UTI SMP SM PTP ISIS4 FIRE CRTP CRUDP 128 IPLT
            SPS PIPE SCTP FC 134 MHEAD UDP-L MPLS
            """.strip().split("\\s+", -1));

    /** The letters of the TCP flags, from the lowest bit up. */
    private static final String TCP_FLAGS = "FSRPAUEC";

    /** In the order of {@link FirewallEvent}'s codes. */
    private static final List<String> EVENTS = List.of("IGNORE", "CREATE", "DELETE", "DENIED", "ALERT", "UPDATE");

    private static final List<String> EGRESS = List.of("1", "1.0", "E", "EGRESS");

    private NfdumpWords() {}

    /** Returns the protocol's number, or -1 if the name is unknown. */
    static int protocol(String name) {
        return PROTOCOLS.indexOf(name.toUpperCase(Locale.ROOT));
    }

    /** Reads {@code ...AP.SF}, or the hex that old versions print once an ECN flag is set. */
    static int tcpFlags(String text) {
        if (text.startsWith("0x")) {
            return HexFormat.fromHexDigits(text.substring(2).strip()) & 0xFF;
        }
        int flags = 0;
        for (char letter : text.toUpperCase(Locale.ROOT).toCharArray()) {
            int bit = TCP_FLAGS.indexOf(letter);
            if (bit < 0 && letter != '.') {
                throw new IllegalArgumentException();
            }
            flags |= bit < 0 ? 0 : 1 << bit;
        }
        return flags;
    }

    /**
     * nfdump also prints ingress for a record that has no direction, so only egress is known to come from the exporter.
     */
    static @Nullable Direction direction(String word) {
        return EGRESS.contains(word.toUpperCase(Locale.ROOT)) ? Direction.EGRESS : null;
    }

    static @Nullable FirewallEvent event(String word) {
        return FirewallEvent.of(EVENTS.indexOf(word.toUpperCase(Locale.ROOT)));
    }
}
