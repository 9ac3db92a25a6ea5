package dev.tracevault.federation.site;

import dev.tracevault.federation.roster.Member;
import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.JsonObject;
import dev.tracevault.model.TracevaultException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a peer's roster from one run to the next. The layout is in docs/internals/formats.md.
 *
 * @param federation the serial number of the authority's certificate
 */
record RosterFile(Path file, String federation) {
    private static final int FORMAT = 1;

    /** Empty if there is no file yet. */
    List<Member> read() {
        return DurableFiles.readIfPresent(file).map(this::parse).orElse(List.of());
    }

    void write(List<Member> members) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("federation", federation);
        json.put("members", members.stream().map(RosterFile::toJson).toList());
        DurableFiles.replace(file, Path.of(file + ".tmp"), JsonObject.toBytes(json));
    }

    private List<Member> parse(byte[] content) {
        JsonObject json = JsonObject.parse(content, file.toString(), FORMAT);
        if (!json.text("federation").equals(federation)) {
            throw new TracevaultException(file + " lists the members of another federation; move it away");
        }
        return json.objects("members").stream()
                .map(member -> new Member(
                        member.text("name"), member.text("serial"), member.number("version"), member.flag("left")))
                .toList();
    }

    private static Map<String, Object> toJson(Member member) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", member.name());
        json.put("serial", member.serial());
        json.put("version", member.version());
        json.put("left", member.hasLeft());
        return json;
    }
}
