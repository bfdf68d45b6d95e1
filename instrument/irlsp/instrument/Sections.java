package irlsp.instrument;

import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;

/**
 * Truffle counts UTF-16 units, but many parsers count code points. After an emoji on its line, a range from
 * such a parser is a little too far left.
 */
final class Sections {
    private static final char BOM = 0xFEFF;

    private Sections() {}

    /** By lines from 1 and columns from 0, in whichever count gives a whole expression. Null if none does. */
    static SourceSection of(Source source, int line, int column, int endLine, int endColumn, boolean unitsFirst) {
        for (boolean units : new boolean[] {unitsFirst, !unitsFirst}) {
            int start = offset(source, line, column, units);
            int end = offset(source, endLine, endColumn, units);
            boolean sure = start == offset(source, line, column, !units) && end == offset(source, endLine, endColumn, !units);
            if (0 <= start && start < end && (sure || isWhole(source.getCharacters(), start, end))) {
                return source.createSection(start, end - start);
            }
        }
        return null;
    }

    static SourceSection checked(SourceSection section) {
        Source source = section.getSource();
        if (section.getCharLength() == 0) {
            return null;
        }
        int line = section.getStartLine();
        int endLine = section.getEndLine();
        int endColumn = section.getCharEndIndex() - source.getLineStartOffset(endLine);
        return of(source, line, section.getStartColumn() - 1, endLine, endColumn, true);
    }

    /** Line, column, end line and end column. All start at 1, columns count code points, and the end is exclusive. */
    static int[] span(SourceSection section) {
        Source source = section.getSource();
        int line = section.getStartLine();
        int endLine = section.getEndLine();
        return new int[] {
            line, column(source, line, section.getCharIndex()), endLine, column(source, endLine, section.getCharEndIndex())
        };
    }

    private static int column(Source source, int line, int offset) {
        return 1 + Character.codePointCount(source.getCharacters(), Math.min(firstLetter(source, line), offset), offset);
    }

    private static int firstLetter(Source source, int line) {
        return line == 1 && source.getCharacters().charAt(0) == BOM ? 1 : source.getLineStartOffset(line);
    }

    private static int offset(Source source, int line, int column, boolean units) {
        if (line < 1 || line > source.getLineCount() || column < 0) {
            return -1;
        }
        CharSequence text = source.getCharacters();
        int offset = units ? source.getLineStartOffset(line) : firstLetter(source, line);
        int end = source.getLineStartOffset(line) + source.getLineLength(line);
        for (int counted = 0; counted < column; counted++) {
            offset += !units && offset < end && Character.isHighSurrogate(text.charAt(offset)) ? 2 : 1;
        }
        return offset <= text.length() ? offset : -1;
    }

    private static boolean isWhole(CharSequence text, int start, int end) {
        int open = 0;
        char quote = 0;
        for (int at = start; at < end && open >= 0; at++) {
            char each = text.charAt(at);
            if (quote != 0) {
                at += each == '\\' ? 1 : 0;
                quote = each == quote ? 0 : quote;
            } else if (each == '"' || each == '\'') {
                quote = each;
            } else {
                open += "([{".indexOf(each) >= 0 ? 1 : ")]}".indexOf(each) >= 0 ? -1 : 0;
            }
        }
        boolean padded = Character.isWhitespace(text.charAt(start)) || Character.isWhitespace(text.charAt(end - 1));
        return open == 0 && quote == 0 && !padded && !splits(text, start) && !splits(text, end);
    }

    private static boolean splits(CharSequence text, int at) {
        if (at == 0 || at == text.length()) {
            return false;
        }
        boolean inWord = Character.isJavaIdentifierPart(text.charAt(at - 1)) && Character.isJavaIdentifierPart(text.charAt(at));
        return inWord || Character.isLowSurrogate(text.charAt(at));
    }
}
