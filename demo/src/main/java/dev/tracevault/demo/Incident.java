package dev.tracevault.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The four files of a made-up break-in. The capture is from the office's switch; the flows are from the router in front
 * of the SSH gateway, so no packet is in both. The files are the same every time.
 */
public record Incident(Path capture, Path flows, Path authLog, Path blocklist) {
    public static final String ATTACKER = "203.0.113.66";

    public static Incident writeTo(Path folder) throws IOException {
        Incident incident = new Incident(
                folder.resolve("demo-office.pcap"),
                folder.resolve("demo-router.ipfix"),
                folder.resolve("demo-auth.log"),
                folder.resolve("demo-blocklist.csv"));
        Files.createDirectories(folder);
        OfficeCapture.write(incident.capture());
        Gateway gateway = Gateway.generate();
        Files.write(incident.flows(), gateway.flows().toIpfixFile());
        Files.write(incident.authLog(), gateway.log().lines());
        Files.write(
                incident.blocklist(),
                List.of(
                        "address,listed_for,score",
                        ATTACKER + ",ssh guessing,0.9",
                        "198.51.100.99,ssh guessing,0.6",
                        "2001:db8:bad::1,spam,0.4"));
        return incident;
    }

    public List<Path> evidence() {
        return List.of(capture, flows, authLog);
    }
}
