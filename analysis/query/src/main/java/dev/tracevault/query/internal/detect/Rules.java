package dev.tracevault.query.internal.detect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import dev.tracevault.query.internal.report.SqlFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;

/** Loads rules: the built-in ones, named in {@code rules/index.txt}, and users' own. */
public final class Rules {
    private Rules() {}

    /** Returns the rules by name. A file in one of the folders replaces an earlier rule of its name. */
    public static Map<String, Rule> load(List<Path> folders) {
        return SqlFile.loadAll("rule", folders, file -> new Rule(RuleFile.parse(file.name(), file.text()), Map.of()));
    }
}
