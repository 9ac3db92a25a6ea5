package dev.tracevault.demo;

/** The messages of one address lookup (RFC 1035). */
record DnsLookup(int id, String name, boolean ipv6) {
    private static final int QUERY = 0x0100;
    private static final int NO_ERROR = 0x8180;
    private static final int NO_SUCH_NAME = 0x8183;
    private static final int TYPE_A = 1;
    private static final int TYPE_AAAA = 28;
    private static final int CLASS_INTERNET = 1;
    private static final int POINTER_TO_QUESTION = 0xC00C;
    private static final int TTL_SECONDS = 60;

    byte[] query() {
        return question(QUERY, 0).toArray();
    }

    byte[] answer(Host host) {
        MessageBuilder message =
                question(NO_ERROR, 1).u16(POINTER_TO_QUESTION).u16(type()).u16(CLASS_INTERNET);
        return message.u32(TTL_SECONDS)
                .sized(2, new MessageBuilder().add(host.bytes()))
                .toArray();
    }

    byte[] noSuchName() {
        return question(NO_SUCH_NAME, 0).toArray();
    }

    private MessageBuilder question(int flags, int answers) {
        MessageBuilder message = new MessageBuilder()
                .u16(id)
                .u16(flags)
                .u16(1)
                .u16(answers)
                .u16(0)
                .u16(0);
        for (String label : (name + ".").split("\\.", -1)) {
            message.sized(1, new MessageBuilder().text(label));
        }
        return message.u16(type()).u16(CLASS_INTERNET);
    }

    private int type() {
        return ipv6 ? TYPE_AAAA : TYPE_A;
    }
}
