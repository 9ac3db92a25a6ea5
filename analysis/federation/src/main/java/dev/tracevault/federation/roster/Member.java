package dev.tracevault.federation.roster;

/**
 * What a site last said of itself. Only the site makes a new version.
 *
 * @param serial of its certificate, in hex. A site that is invited again has another, and is another member
 * @param hasLeft whether it stopped cleanly and said so
 */
public record Member(String name, String serial, long version, boolean hasLeft) {
    String key() {
        return name + " " + serial;
    }

    /** Two differ at one version only if the site lost its file. It then counts as present until it says otherwise. */
    boolean replaces(Member other) {
        return version == other.version ? !hasLeft && other.hasLeft : version > other.version;
    }
}
