package irlsp.instrument;

import com.oracle.truffle.api.bytecode.BytecodeNode;
import com.oracle.truffle.api.bytecode.BytecodeRootNode;
import com.oracle.truffle.api.bytecode.ContinuationRootNode;
import com.oracle.truffle.api.bytecode.Instruction;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** A function of any interpreter that the Bytecode DSL made. */
final class DslCode implements Code {
    private final BytecodeNode bytecode;
    private final SourceSection function;
    private Map<Node, Instruction> owners;

    private DslCode(BytecodeNode bytecode, SourceSection function) {
        this.bytecode = bytecode;
        this.function = function;
    }

    static Code of(RootNode root) {
        Object own = root instanceof ContinuationRootNode resumed ? resumed.getSourceRootNode() : root;
        if (!(own instanceof BytecodeRootNode function)) {
            return null;
        }
        // Unlike tags, sources leave the instructions as they are, and invalidate no compiled code.
        BytecodeNode bytecode = function.getBytecodeNode().ensureSourceInformation();
        SourceSection section = ((RootNode) function).getSourceSection();
        return section != null && section.isAvailable() ? new DslCode(bytecode, section) : null;
    }

    @Override
    public SourceSection function() {
        return function;
    }

    @Override
    public String table() {
        StringJoiner rows = new StringJoiner(",", "{\"instructions\":[", "]}");
        for (Instruction instruction : bytecode.getInstructions()) {
            SourceSection section = section(instruction);
            if (section != null) {
                // What follows a dollar sign changes as the instruction specializes.
                String name = instruction.getName().split("\\$")[0];
                rows.add("[" + instruction.getBytecodeIndex() + "," + Tables.quoted(name) + ","
                        + section.getStartLine() + "," + section.getCharIndex() + "," + section.getCharEndIndex() + "]");
            }
        }
        return rows.toString();
    }

    @Override
    public SourceSection instructionOf(Node node) {
        if (owners == null) {
            owners = new IdentityHashMap<>();
            for (Instruction instruction : bytecode.getInstructions()) {
                for (Instruction.Argument argument : instruction.getArguments()) {
                    if (argument.getKind() == Instruction.Argument.Kind.NODE_PROFILE) {
                        owners.put(argument.asCachedNode(), instruction);
                    }
                }
            }
        }
        Instruction owner = owners.get(node);
        return owner == null ? null : section(owner);
    }

    private SourceSection section(Instruction instruction) {
        SourceSection section = instruction.getSourceSection();
        return section != null && section.isAvailable() && section.getSource().equals(function.getSource())
                ? section
                : null;
    }
}
