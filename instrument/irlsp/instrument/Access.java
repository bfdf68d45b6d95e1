package irlsp.instrument;

import java.lang.instrument.Instrumentation;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** On a module path, Truffle's runtime is closed to all but its own modules. */
public final class Access {
    private static Instrumentation instrumentation;

    private Access() {}

    public static void open(Instrumentation granted) throws ClassNotFoundException {
        instrumentation = granted;
        for (String name : List.of(
                "com.oracle.truffle.runtime.OptimizedTruffleRuntime",
                "com.oracle.truffle.compiler.TruffleCompilable",
                "org.graalvm.collections.EconomicMap")) {
            to(Class.forName(name, false, Access.class.getClassLoader()));
        }
    }

    /** Opens the class's package to the instrument. */
    static Class<?> to(Class<?> type) {
        Module own = Access.class.getModule();
        if (!type.getModule().isOpen(type.getPackageName(), own)) {
            Map<String, Set<Module>> opened = Map.of(type.getPackageName(), Set.of(own));
            instrumentation.redefineModule(type.getModule(), Set.of(), opened, opened, Set.of(), Map.of());
        }
        return type;
    }
}
