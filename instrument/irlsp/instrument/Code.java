package irlsp.instrument;

import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import java.util.List;

/** The bytecode of one guest function. */
interface Code {
    /** Null where the function is no bytecode, or has no source. */
    static Code of(RootNode root) throws ReflectiveOperationException {
        Code code = GraalPyCode.of(root);
        return code != null || !Dsl.PRESENT ? code : DslCode.of(root);
    }

    SourceSection function();

    /** An instruction. Its section is null where it has none. */
    record Row(int index, String name, SourceSection section) {}

    List<Row> rows() throws ReflectiveOperationException;

    /** The section of the instruction that keeps its state in this node, or null if none does. */
    SourceSection instructionOf(Node node);

    /** The Bytecode DSL came with Truffle 24.2. */
    final class Dsl {
        static final boolean PRESENT = isPresent();

        private static boolean isPresent() {
            try {
                Class.forName("com.oracle.truffle.api.bytecode.BytecodeNode", false, Code.class.getClassLoader());
                return true;
            } catch (ClassNotFoundException absent) {
                return false;
            }
        }
    }
}
