package dev.tracevault.demo;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Random;

/** One address of a machine, and the round trip between it and the sensor. */
record Host(InetAddress address, int roundTripMicros) {
    static Host at(String addressLiteral, int roundTripMicros) {
        try {
            return new Host(InetAddress.getByName(addressLiteral), roundTripMicros);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(addressLiteral, e);
        }
    }

    byte[] bytes() {
        return address.getAddress();
    }

    String text() {
        return address.getHostAddress();
    }

    boolean isIpv6() {
        return bytes().length == 16;
    }

    /** The delay that the sensor sees before this host answers a packet: the round trip, with some jitter. */
    int reactionMicros(Random random) {
        return roundTripMicros + random.nextInt(roundTripMicros / 8);
    }
}
