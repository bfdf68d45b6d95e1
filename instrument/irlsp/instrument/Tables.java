package irlsp.instrument;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import com.oracle.truffle.runtime.AbstractCompilationTask;
import com.oracle.truffle.runtime.BaseOSRRootNode;
import com.oracle.truffle.runtime.OptimizedCallTarget;
import com.oracle.truffle.runtime.OptimizedTruffleRuntimeListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.StringJoiner;
import java.util.WeakHashMap;
import java.util.zip.CRC32;

/**
 * Writes the table from bytecode index to source range of each function that is compiled or inlined. A table
 * is on disk before the graph that needs it, so it doesn't matter how the program ends.
 */
final class Tables implements OptimizedTruffleRuntimeListener {
    private final Path folder;
    private final Map<RootNode, Boolean> written = Collections.synchronizedMap(new WeakHashMap<>());

    Tables(Path dumps) {
        folder = dumps.resolve("tables");
    }

    @Override
    public void onCompilationStarted(OptimizedCallTarget target, AbstractCompilationTask task) {
        write(target.getRootNode());
        try {
            Positions.refine(task, this::write);
            GraalPyRepair.of(target.getRootNode());
        } catch (Exception | LinkageError unsuited) {
            // The function's own table still places most of its nodes.
        }
    }

    void write(RootNode root) {
        try {
            Files.createDirectories(folder); // which also tells irlsp that the instrument ran
            if (root instanceof BaseOSRRootNode) {
                root = looping(root);
            }
            Code code = written.put(root, true) == null ? Code.of(root) : null;
            if (code != null) {
                append(folder.resolve(name(code.function())), table(code));
            }
        } catch (Exception | LinkageError | AssertionError unsuited) {
            // irlsp reports the missing table. To throw would fail the compilation.
        }
    }

    /** The function whose loop an OSR root runs. */
    private static RootNode looping(RootNode osr) {
        Node loop = osr.getChildren().iterator().next();
        return loop.getRootNode();
    }

    /** Splits share a table. Two functions that have one section get a line each. */
    private synchronized void append(Path file, String table) throws IOException {
        if (!Files.exists(file) || !Files.readAllLines(file).contains(table)) {
            Files.writeString(file, table + "\n", CREATE, APPEND);
        }
    }

    /** Made of what a node's position says of its function. */
    private static String name(SourceSection function) {
        CRC32 uri = new CRC32();
        uri.update(function.getSource().getURI().toString().getBytes(UTF_8));
        return uri.getValue() + "-" + function.getCharIndex() + "-" + function.getCharEndIndex() + ".jsonl";
    }

    /** One line of JSON. Instructions are named like Java's identifiers, so nothing needs escaping. */
    private static String table(Code code) throws ReflectiveOperationException {
        StringJoiner rows = new StringJoiner(",", "[", "]");
        for (Code.Row row : code.rows()) {
            SourceSection at = row.section();
            if (at != null) {
                int[] offsets = {at.getCharIndex(), at.getCharEndIndex()};
                rows.add("[" + row.index() + ",\"" + row.name() + "\"," + Arrays.toString(Sections.span(at)) + ","
                        + Arrays.toString(offsets) + "]");
            }
        }
        return rows.toString();
    }
}
