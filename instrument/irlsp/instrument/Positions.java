package irlsp.instrument;

import com.oracle.truffle.api.nodes.DirectCallNode;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import com.oracle.truffle.runtime.AbstractCompilationTask;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.graalvm.collections.EconomicMap;
import org.graalvm.collections.Equivalence;

/**
 * Gives the nodes of an instruction that instruction's section in one compilation's dump, where Truffle gives
 * them the whole function's. The compiler asks its task for each node's position, and the task looks in a
 * cache first: this stands in for that cache. Positions are only written to dumps, and decide nothing.
 */
final class Positions implements InvocationHandler {
    private final EconomicMap<Object, Object> cache = EconomicMap.create(Equivalence.IDENTITY_WITH_SYSTEM_HASHCODE);
    private final Map<RootNode, Code> codes = new IdentityHashMap<>();
    private final Constructor<?> position;
    private final Consumer<RootNode> met;

    private Positions(Consumer<RootNode> met) throws ReflectiveOperationException {
        this.met = met;
        position = Class.forName(AbstractCompilationTask.class.getName() + "$TruffleSourcePositionImpl")
                .getDeclaredConstructor(SourceSection.class, Class.class, int.class);
        position.setAccessible(true);
    }

    /** Tells `met` of each function that the compiler looks into, such as those that it inlines. */
    static void refine(AbstractCompilationTask task, Consumer<RootNode> met) throws ReflectiveOperationException {
        Field field = AbstractCompilationTask.class.getDeclaredField("sourcePositionCache");
        field.setAccessible(true);
        Class<?>[] types = {EconomicMap.class};
        field.set(task, Proxy.newProxyInstance(Positions.class.getClassLoader(), types, new Positions(met)));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
        if (method.getName().equals("get") && arguments[0] instanceof Node node && !cache.containsKey(node)) {
            try {
                SourceSection section = section(node);
                if (section != null) {
                    // Truffle counts its own ids up from 0.
                    cache.put(node, position.newInstance(section, node.getClass(), Integer.MAX_VALUE - cache.size()));
                }
            } catch (Exception | LinkageError | AssertionError unsuited) {
                // Truffle's own answer stands. To throw would fail the compilation.
            }
        }
        return method.invoke(cache, arguments);
    }

    private SourceSection section(Node node) throws ReflectiveOperationException {
        if (node instanceof DirectCallNode call) {
            code(call.getCurrentRootNode()); // the position is the callee's, whose source may not be loaded yet
            return null;
        }
        Code code = code(node.getRootNode());
        for (Node each = node; code != null && each != null; each = each.getParent()) {
            SourceSection section = code.instructionOf(each);
            if (section != null) {
                return section;
            }
        }
        return null;
    }

    private Code code(RootNode root) throws ReflectiveOperationException {
        if (root != null && !codes.containsKey(root)) {
            met.accept(root);
            codes.put(root, null); // a failure is not tried again
            codes.put(root, Code.of(root));
        }
        return codes.get(root);
    }
}
