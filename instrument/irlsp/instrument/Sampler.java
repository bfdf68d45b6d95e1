package irlsp.instrument;

import com.oracle.truffle.api.ThreadLocalAction;
import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.TruffleLanguage.Env;
import com.oracle.truffle.api.frame.FrameInstance;
import com.oracle.truffle.api.nodes.LanguageInfo;
import com.oracle.truffle.runtime.OptimizedCallTarget;
import com.oracle.truffle.runtime.OptimizedTruffleRuntimeListener;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Future;

/**
 * Asks each busy thread whose compiled code it is running. The thread answers at its next safepoint, which all
 * compiled code has anyway. Time is the thread's CPU time, so waiting for a compilation counts for nothing.
 */
final class Sampler implements OptimizedTruffleRuntimeListener {
    private static final long FIRST_PERIOD_MILLIS = 4;
    private static final long IDLE_MILLIS = 50;
    private static final long ROUND_MILLIS = 1000;
    private static final int SAMPLES_PER_DOUBLING = 20_000;
    private static final int MOST_CONTEXTS = 64;
    private static final int LAST_TIER = 2;

    private final SampleFile file;
    private final Set<Env> contexts = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private Map<Thread, Probe> probes = Map.of();
    private ThreadMXBean clock;
    private boolean started;

    Sampler(Path dumps) {
        file = new SampleFile(dumps);
    }

    /** This runs on the guest's thread, so it is where its context can be had. */
    @Override
    public void onCompilationQueued(OptimizedCallTarget target, int tier) {
        try {
            file.name(target);
            LanguageInfo language = target.getRootNode().getLanguageInfo();
            if (language != null) {
                Env context = contextOf(language);
                if (contexts.size() < MOST_CONTEXTS) {
                    contexts.add(context);
                }
                start();
            }
        } catch (Exception | LinkageError | AssertionError unsuited) {
            // Findings are then ranked by estimate. To throw would stop the program.
        }
    }

    private static Env contextOf(LanguageInfo language) throws ReflectiveOperationException {
        Class<?> accessor = Access.to(Class.forName("com.oracle.truffle.runtime.OptimizedRuntimeAccessor"));
        Field engine = accessor.getDeclaredField("ENGINE");
        engine.setAccessible(true);
        return (Env) Access.to(engine.getType())
                .getMethod("getEnvForInstrument", LanguageInfo.class)
                .invoke(engine.get(null), language);
    }

    private synchronized void start() {
        if (!started) {
            started = true;
            clock = ManagementFactory.getThreadMXBean();
            Runtime.getRuntime().addShutdownHook(new Thread(file::flush, "irlsp"));
            Thread thread = new Thread(null, this::run, "irlsp", 0, false);
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void run() {
        try {
            while (true) {
                findThreads();
                long period = FIRST_PERIOD_MILLIS << Math.min(file.count() / SAMPLES_PER_DOUBLING, 6);
                for (long end = System.nanoTime() + ROUND_MILLIS * 1_000_000; System.nanoTime() < end; ) {
                    boolean busy = false;
                    for (Probe probe : probes.values()) {
                        busy |= probe.ask(period);
                    }
                    Thread.sleep(busy ? period : Math.max(period, IDLE_MILLIS));
                }
                file.flush();
            }
        } catch (Exception | LinkageError | AssertionError | OutOfMemoryError unsuited) {
            // The samples so far are kept, and the program's output stays free of our stack trace.
        }
    }

    private void findThreads() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        Thread[] threads = new Thread[group.activeCount() * 2];
        Map<Thread, Probe> found = new HashMap<>();
        for (int at = group.enumerate(threads) - 1; at >= 0; at--) {
            Thread thread = threads[at];
            if (thread != Thread.currentThread() && !thread.getName().startsWith("TruffleCompilerThread")) {
                found.put(thread, probes.containsKey(thread) ? probes.get(thread) : new Probe(thread));
            }
        }
        probes = found;
        contexts.removeIf(each -> each.getContext().isClosed());
    }

    private final class Probe extends ThreadLocalAction {
        private final Thread thread;
        private final List<Future<Void>> pending = new ArrayList<>();
        /** The thread's CPU time before the stretch that the next answer stands for, and when last asked. */
        private volatile long since;

        private volatile long asked;

        Probe(Thread thread) {
            super(false, false);
            this.thread = thread;
            asked = time();
        }

        @SuppressWarnings("deprecation") // threadId() came with Java 19
        private long time() {
            return clock.getThreadCpuTime(thread.getId());
        }

        /** Whether the thread is at work. One that sleeps is never woken. */
        boolean ask(long periodMillis) {
            pending.removeIf(Future::isDone);
            if (thread.getState() != Thread.State.RUNNABLE || !pending.isEmpty()) {
                return !pending.isEmpty() && thread.getState() == Thread.State.RUNNABLE;
            }
            long now = time();
            long used = now - asked;
            if (used >= periodMillis * 500_000) {
                since = asked;
                asked = now;
                for (Env context : contexts.toArray(new Env[0])) {
                    try {
                        pending.add(context.submitThreadLocal(new Thread[] {thread}, this));
                    } catch (IllegalStateException closed) {
                        contexts.remove(context);
                    }
                }
            }
            return used > 0;
        }

        @Override
        protected void perform(ThreadLocalAction.Access access) {
            try {
                long nanos = time() - since;
                Truffle.getRuntime().iterateFrames(frame -> {
                    int tier = frame.getCompilationTier();
                    if (tier > 0 && !frame.isCompilationRoot()) {
                        return null;
                    }
                    file.add(running(frame), tier == LAST_TIER, nanos / 1000);
                    return frame;
                });
                since = asked = time();
            } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError unsuited) {
                // It would be thrown in the program's own code.
            }
        }
    }

    /** A loop that was compiled while it ran has a call target of its own, which Truffle's API hides. */
    private static Object running(FrameInstance frame) {
        try {
            if (frame.getClass().getSimpleName().contains("OSR")) {
                Field loop = Access.to(frame.getClass()).getDeclaredField("osrFrame");
                loop.setAccessible(true);
                return Access.to(loop.getType()).getMethod("getLocal", int.class).invoke(loop.get(frame), 0);
            }
        } catch (ReflectiveOperationException | RuntimeException unsuited) {
            // The loop's time goes to its function.
        }
        return frame.getCallTarget();
    }
}
