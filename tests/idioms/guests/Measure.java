import com.sun.management.ThreadMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/** Measure LANGUAGE FILE FUNCTION...: prints each function's bytes per call once compiled, and its results. */
public final class Measure {
    private static final int CALLS = 500, ROUNDS = 8;

    public static void main(String[] args) throws Exception {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Context context = Context.newBuilder(args[0]).allowAllAccess(true).build()) {
            context.eval(Source.newBuilder(args[0], new File(args[1])).build());
            for (int at = 2; at < args.length; at++) {
                Value function = context.eval(args[0], args[0].equals("ruby") ? "method(:" + args[at] + ")" : args[at]);
                StringBuilder results = new StringBuilder();
                for (int i = 0; i < 16; i++) results.append(function.execute(i)).append(',');
                long least = Long.MAX_VALUE;
                for (int round = 0; round < ROUNDS; round++) {
                    long start = threads.getCurrentThreadAllocatedBytes();
                    for (int i = 0; i < CALLS; i++) function.executeVoid(i & 15);
                    least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - start);
                }
                System.out.println("measured\t" + args[at] + "\t" + least / CALLS + "\t" + results);
            }
        }
    }
}
