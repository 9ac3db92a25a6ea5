package dev.tracevault.cli.shell;

import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.DefaultParser;

/** Tells the line editor where words end, and when a query goes on in the next line. */
final class ShellParser extends DefaultParser {
    ShellParser() {
        // JLine's default quoting follows Unix shells, not SQL, so turn it off.
        setQuoteChars(new char[0]);
        setEscapeChars(null);
    }

    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE
                && !DotCommands.isCommand(line)
                && !Script.parse(line).isFinished()) {
            throw new EOFError(-1, -1, "no semicolon yet");
        }
        return super.parse(line, cursor, context);
    }

    @Override
    public boolean isDelimiterChar(CharSequence buffer, int position) {
        char character = buffer.charAt(position);
        boolean startsDotCommand = character == '.' && position == 0;
        return !Character.isLetterOrDigit(character) && character != '_' && !startsDotCommand;
    }
}
