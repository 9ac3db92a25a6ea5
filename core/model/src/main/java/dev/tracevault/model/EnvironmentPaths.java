package dev.tracevault.model;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Reads paths from environment variables. An empty variable counts as unset. */
public record EnvironmentPaths(Map<String, String> environment) {
    public Optional<Path> of(String variable) {
        return Optional.ofNullable(environment.get(variable))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }

    public Path configFolder() {
        return baseFolder("XDG_CONFIG_HOME", ".config");
    }

    public Path stateFolder() {
        return baseFolder("XDG_STATE_HOME", ".local/state");
    }

    private Path baseFolder(String variable, String underHome) {
        Path home = of("HOME").orElse(Path.of(System.getProperty("user.home")));
        // The XDG base directory specification says to ignore a relative path.
        return of(variable).filter(Path::isAbsolute).orElse(home.resolve(underHome));
    }
}
