package irlsp.instrument;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A function of GraalPy's hand-written interpreter, which it had up to 25.1. No API tells of its bytecode. */
final class GraalPyCode implements Code {
    private static final String PACKAGE = "com.oracle.graal.python.nodes.bytecode.";

    private final SourceSection function;
    private final ClassLoader loader;
    private final byte[] bytes;
    private final Map<Node, Integer> indexes = new IdentityHashMap<>();
    private final int[] lines;
    private final int[] columns;
    private final int[] endLines;
    private final int[] endColumns;

    private GraalPyCode(RootNode root) throws ReflectiveOperationException {
        function = root.getSourceSection();
        loader = root.getClass().getClassLoader();
        bytes = (byte[]) field(root, "bytecode");
        Object unit = field(root, "co");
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
    public List<Row> rows() throws ReflectiveOperationException {
        Class<?> opcodes = Class.forName("com.oracle.graal.python.compiler.OpCodes", true, loader);
        Method decode = Access.to(opcodes).getMethod("fromOpCode", byte.class);
        Method length = opcodes.getMethod("length");
        List<Row> rows = new ArrayList<>();
        for (int index = 0; index < bytes.length; ) {
            Object opcode = decode.invoke(null, bytes[index]);
            rows.add(new Row(index, opcode.toString(), section(index)));
            index += (int) length.invoke(opcode);
        }
        return rows;
    }

    @Override
    public SourceSection instructionOf(Node node) {
        Integer index = indexes.get(node);
        return index == null ? null : section(index);
    }

    private SourceSection section(int index) {
        Source source = function.getSource();
        return Sections.of(source, lines[index], columns[index], endLines[index], endColumns[index], false);
    }
}
