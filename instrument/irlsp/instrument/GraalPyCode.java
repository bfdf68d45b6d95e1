package irlsp.instrument;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import java.util.Map;

/** A function of GraalPy's hand-written interpreter, which it had up to 25.1. No API tells of its bytecode. */
final class GraalPyCode implements Code {
    private static final String PACKAGE = "com.oracle.graal.python.nodes.bytecode.";

    private final SourceSection function;
    private final Object unit;
    private final Map<Node, Integer> indexes = new IdentityHashMap<>();
    private final int[] lines;
    private final int[] columns;
    private final int[] endLines;
    private final int[] endColumns;

    private GraalPyCode(RootNode root) throws ReflectiveOperationException {
        function = root.getSourceSection();
        unit = field(root, "co");
        Object map = Access.to(unit.getClass()).getMethod("getSourceMap").invoke(unit);
        lines = (int[]) field(map, "startLineMap");
        columns = (int[]) field(map, "startColumnMap");
        endLines = (int[]) field(map, "endLineMap");
        endColumns = (int[]) field(map, "endColumnMap");
        Node[] nodes = (Node[]) field(root, "adoptedNodes");
        for (int index = 0; nodes != null && index < nodes.length; index++) {
            if (nodes[index] != null) {
                indexes.put(nodes[index], index);
            }
        }
    }

    static Code of(RootNode root) throws ReflectiveOperationException {
        String name = root.getClass().getName();
        if (name.equals(PACKAGE + "PBytecodeGeneratorRootNode")) {
            return of((RootNode) field(root, "rootNode"));
        }
        boolean suits = name.equals(PACKAGE + "PBytecodeRootNode") && root.getSourceSection().isAvailable();
        return suits ? new GraalPyCode(root) : null;
    }

    private static Object field(Object holder, String name) throws ReflectiveOperationException {
        Field field = Access.to(holder.getClass()).getDeclaredField(name);
        field.setAccessible(true);
        return field.get(holder);
    }

    @Override
    public SourceSection function() {
        return function;
    }

    @Override
    public String table() {
        String own = unit.toString().split("\nDisassembly of ", 2)[0];
        return "{\"listing\":" + Tables.quoted(own) + "}";
    }

    @Override
    public SourceSection instructionOf(Node node) {
        Integer index = indexes.get(node);
        if (index == null) {
            return null;
        }
        int start = offset(lines[index], columns[index]);
        int end = offset(endLines[index], endColumns[index]);
        return 0 <= start && start < end ? function.getSource().createSection(start, end - start) : null;
    }

    /** Negative on a line with characters of two units: there, columns count now one way and now the other. */
    private int offset(int line, int column) {
        Source source = function.getSource();
        CharSequence text = source.getCharacters(line);
        boolean plain = 0 <= column && column <= text.length() && text.codePoints().count() == text.length();
        return plain ? source.getLineStartOffset(line) + column : -1;
    }
}
