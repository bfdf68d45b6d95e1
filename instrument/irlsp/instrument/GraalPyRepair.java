package irlsp.instrument;

import com.oracle.truffle.api.bytecode.BytecodeRootNode;
import com.oracle.truffle.api.nodes.RootNode;
import java.lang.reflect.Field;

/**
 * Keeps a dump from failing a compilation. Graal prints each field of the function's root. On GraalPy 25.0's
 * Bytecode DSL, a code unit that was deserialized has no nodes to print, and throws.
 */
final class GraalPyRepair {
    private static final String ROOT = "com.oracle.graal.python.nodes.bytecode_dsl.PBytecodeDSLRootNode";
    private static final String UNIT = "com.oracle.graal.python.nodes.bytecode_dsl.BytecodeDSLCodeUnit";

    private GraalPyRepair() {}

    static void of(RootNode root) throws ReflectiveOperationException {
        Class<?> type = root.getClass().getSuperclass();
        if (type.getName().equals(ROOT)) {
            Object unit = field(type, "co").get(root);
            try {
                unit.toString();
            } catch (NullPointerException lacksNodes) {
                lend(unit, ((BytecodeRootNode) root).getRootNodes());
            }
        }
    }

    /** Such a unit reads its nodes only to print them. Those of nested functions may not exist yet. */
    private static void lend(Object unit, Object nodes) throws ReflectiveOperationException {
        if (unit != null && unit.getClass().getName().equals(UNIT)) {
            Field own = field(unit.getClass(), "nodes");
            if (own.get(unit) == null) {
                own.set(unit, nodes);
            }
            for (Object constant : (Object[]) field(unit.getClass().getSuperclass(), "constants").get(unit)) {
                lend(constant, nodes);
            }
        }
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = Access.to(type).getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
