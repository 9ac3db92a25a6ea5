package dev.tracevault.federation.roster;

/**
 * A site's latest entry in the roster. Only the site itself increases the version.
 *
 * @param serial the serial number of the site's certificate, in hex. A site that is invited again gets a new one, and
 *     counts as a new member
 * @param hasLeft whether the site announced that it was leaving
 */
public record Member(String name, String serial, long version, boolean hasLeft) {
    String key() {
        return name + " " + serial;
    }

    /**
     * Two entries of one version differ only if the site lost its roster file. The site then counts as present until it
     * announces otherwise.
     */
    boolean replaces(Member other) {
        return version == other.version ? !hasLeft && other.hasLeft : version > other.version;
    }
}
