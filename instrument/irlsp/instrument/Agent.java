package irlsp.instrument;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;

/**
 * Waits for Truffle's optimizing runtime, and then starts the instrument beside it. It changes no class.
 *
 * <p>A registered TruffleInstrument would need an engine option and a place on the class path, and a program
 * doesn't start if either is wrong. This class is compiled for Java 8, so any JVM can load it.
 */
public final class Agent implements ClassFileTransformer {
    private static final String RUNTIME = "com/oracle/truffle/runtime/OptimizedTruffleRuntime";
    private static final String OLD_RUNTIME = "org/graalvm/compiler/truffle/runtime/GraalTruffleRuntime";
    private static final String HELD_BACK = "irlsp.";
    private static final String PACKAGE = "irlsp.instrument.";

    private final Instrumentation instrumentation;

    private Agent(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
    }

    public static void premain(String arguments, Instrumentation instrumentation) {
        instrumentation.addTransformer(new Agent(instrumentation));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (OLD_RUNTIME.equals(name)) {
            instrumentation.removeTransformer(this);
            releaseOptions();
        } else if (RUNTIME.equals(name)) {
            instrumentation.removeTransformer(this);
            releaseOptions();
            // This thread is in the middle of making the runtime, so another has to wait for it.
            Thread thread = new Thread(() -> start(loader), "irlsp");
            thread.setDaemon(true);
            thread.start();
        }
        return null;
    }

    /** An engine that only interprets would refuse them. Engines read them after the runtime is made. */
    private static void releaseOptions() {
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith(HELD_BACK + "polyglot.")) {
                System.getProperties().putIfAbsent(name.substring(HELD_BACK.length()), System.getProperty(name));
            }
        }
    }

    private void start(ClassLoader truffle) {
        try {
            Class.forName("com.oracle.truffle.api.Truffle", true, truffle);
            ClassLoader own = new Beside(truffle);
            own.loadClass(PACKAGE + "Access")
                    .getMethod("open", Instrumentation.class)
                    .invoke(null, instrumentation);
            own.loadClass(PACKAGE + "Instrument").getMethod("start").invoke(null);
        } catch (Throwable unsuited) {
            // The program runs on, and irlsp reports that its dumps have no tables.
        }
    }

    /** Defines our classes again where they see Truffle's, which need not be on the class path. */
    private static final class Beside extends URLClassLoader {
        Beside(ClassLoader truffle) {
            super(new URL[] {Agent.class.getProtectionDomain().getCodeSource().getLocation()}, truffle);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith(PACKAGE)) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }
}
