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

    /** How long the sensor waits, this time, for the host to react to a packet. */
    int reactionMicros(Random random) {
        return roundTripMicros + random.nextInt(roundTripMicros / 8);
    }
}
