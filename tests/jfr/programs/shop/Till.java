package shop;

import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Till MILLISECONDS: allocates in known ways, and prints how many bytes that took. */
public class Till {
    static final class Price {
        long cents;
    }

    static final class Holder {
        Object held;
    }

    static Object kept;
    static final Object[] SHELF = new Object[8];
    static IntUnaryOperator step = i -> (kept = new short[40]).hashCode();

    static void größe() {
        kept = new Price();
    }

    static void array(int i) {
        SHELF[i & 7] = new int[16];
    }

    static long[] returned() {
        return new long[8];
    }

    static void keep(Object object) {
        kept = object;
    }

    static void passed() {
        keep(new char[32]);
    }

    static void held() {
        Holder holder = new Holder();
        holder.held = new float[16];
        kept = holder;
    }

    static void boxed(int i) {
        kept = 1000L + i;
    }

    static void captured(int i) {
        IntSupplier supplier = () -> i;
        kept = supplier;
    }

    static void deep(int levels) {
        if (levels > 0) {
            deep(levels - 1);
        } else {
            kept = new double[200];
        }
    }

    static void serve(int i) {
        größe();
        array(i);
        kept = returned();
        passed();
        held();
        boxed(i);
        captured(i);
        step.applyAsInt(i);
        kept = "a b c".split(" ");
        if (i % 20 == 0) deep(80);
        if (i % 2000 == 0) kept = new byte[200_000];
    }

    public static void main(String[] arguments) {
        var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        long end = System.currentTimeMillis() + Long.parseLong(arguments[0]);
        long before = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
        int noise = 1;
        for (int i = 0; System.currentTimeMillis() < end; i++) {
            serve(i);
            // Work of uneven length, so that no site is always the one that fills a buffer.
            for (int k = 0; k < 3000; k++) noise = noise * 31 + (noise >>> 7) + k;
            kept = new byte[noise & 127];
        }
        System.out.println(threads.getThreadAllocatedBytes(Thread.currentThread().getId()) - before);
    }
}
