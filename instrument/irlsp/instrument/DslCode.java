package irlsp.instrument;

import com.oracle.truffle.api.bytecode.BytecodeNode;
import com.oracle.truffle.api.bytecode.BytecodeRootNode;
import com.oracle.truffle.api.bytecode.ContinuationRootNode;
import com.oracle.truffle.api.bytecode.Instruction;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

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
        return section != null && section.isAvailable() && section.getSource().hasCharacters() ? new DslCode(bytecode, section) : null;
    }

    @Override
    public SourceSection function() {
        return function;
    }

    @Override
    public List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        for (Instruction instruction : bytecode.getInstructions()) {
            rows.add(new Row(instruction.getBytecodeIndex(), instruction.getName(), section(instruction)));
        }
        return rows;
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
        if (section == null || !section.isAvailable() || !section.getSource().equals(function.getSource())) {
            return null;
        }
        return section.equals(function) ? function : Sections.checked(section);
    }
}
