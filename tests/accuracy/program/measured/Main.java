package measured;

import com.sun.management.ThreadMXBean;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/** Warms up the named cases, then prints the bytes that each allocates per call. */
public final class Main {
    static final int CALLS = 20_000;
    static final int WARM_ROUNDS = 3;
    static final Pattern IN_USE = Pattern.compile("(?m)^\\d+ 4 0 measured\\.Cases\\.\\w+\\(I\\)I .*");

    public static void main(String[] names) throws Throwable {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        var cases = new IntUnaryOperator[names.length];
        for (int index = 0; index < names.length; index++) {
            cases[index] = find(names[index]);
        }
        var bytes = new long[names.length];
        // The round that counts is one that all cases spend in the same last-tier code.
        List<String> code = List.of();
        for (int round = 0; ; round++) {
            for (int index = 0; index < names.length; index++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                repeat(cases[index]);
                bytes[index] = threads.getCurrentThreadAllocatedBytes() - before;
            }
            var codeBefore = code;
            code = lastTierCode();
            if (code.size() < names.length) {
                Thread.sleep(200); // A Graal that runs from jars compiles in the background, whatever -Xbatch says.
            } else if (round >= WARM_ROUNDS && code.equals(codeBefore)) {
                break;
            }
        }
        for (int index = 0; index < names.length; index++) {
            System.out.println("measured " + names[index] + " " + (double) bytes[index] / CALLS);
        }
    }

    /** One line for each case that has such code in use: its id, tier 4, state 0, name and address. */
    static List<String> lastTierCode() throws Exception {
        var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        var server = ManagementFactory.getPlatformMBeanServer();
        var list = (String) server.invoke(commands, "compilerCodelist", null, null);
        return IN_USE.matcher(list).results().map(MatchResult::group).toList();
    }

    static void repeat(IntUnaryOperator call) {
        for (int i = 0; i < CALLS; i++) {
            call.applyAsInt(i);
        }
    }

    /** As `Cases::name`. A call by reflection would box. */
    static IntUnaryOperator find(String name) throws Throwable {
        var lookup = MethodHandles.lookup();
        var type = MethodType.methodType(int.class, int.class);
        var factory = MethodType.methodType(IntUnaryOperator.class);
        var target = lookup.findStatic(Cases.class, name, type);
        return (IntUnaryOperator)
                LambdaMetafactory.metafactory(lookup, "applyAsInt", factory, type, target, type).getTarget().invoke();
    }
}
