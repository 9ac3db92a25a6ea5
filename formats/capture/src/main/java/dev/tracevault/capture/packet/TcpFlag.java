package dev.tracevault.capture.packet;

/** The control bits of a TCP header (RFC 9293, section 3.1). */
public final class TcpFlag {
    public static final int FIN = 0x01;
    public static final int SYN = 0x02;
    public static final int RST = 0x04;
    public static final int ACK = 0x10;

    private TcpFlag() {}
}
