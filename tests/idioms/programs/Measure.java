package idioms;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Runs the named classes in turns, and prints each one's name, results and bytes per call. */
public class Measure {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final int CHECKED = 64, WARM_UP = 12_000, MEASURED = 1_000, ROUNDS = 12, BYTES_PER_TURN = 2_000_000;

    record Program(String name, IntUnaryOperator code, int results, double bytes) {}

    static int call(IntUnaryOperator code, int times) {
        int results = 0;
        for (int i = 0; i < times; i++) results = 31 * results + code.applyAsInt(i);
        return results;
    }

    public static void main(String[] names) throws Exception {
        List<Program> programs = new ArrayList<>();
        for (String name : names) {
            var code = (IntUnaryOperator) Class.forName("idioms." + name).getConstructor().newInstance();
            int results = call(code, CHECKED);
            call(code, WARM_UP);
            long start = THREADS.getCurrentThreadAllocatedBytes();
            call(code, MEASURED);
            double bytes = (THREADS.getCurrentThreadAllocatedBytes() - start) / (double) MEASURED;
            programs.add(new Program(name, code, results, bytes));
            System.out.println("MEASURED " + name + " " + results + " " + bytes);
        }
        // Each gets about the same share of the samples.
        programs.removeIf(each -> each.name.endsWith("After"));
        for (int round = 0; round < ROUNDS; round++) {
            for (Program each : programs) call(each.code, (int) (BYTES_PER_TURN / Math.max(each.bytes, 16)));
        }
    }
}
