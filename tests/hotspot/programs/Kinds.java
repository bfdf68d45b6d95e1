import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;

/** What a compilation log makes easy to misread. Prints the bytes that each case allocates per call. Java 8. */
public class Kinds {
    static final int CALLS = 40_000;
    static Object sink;
    static final Object LOCK = new Object();
    static final int[] FOUR = new int[4];
    static final List<Integer> LIST = new ArrayList<>(Arrays.asList(1, 2, 3));
    static final List<Object> REUSED = new ArrayList<>();
    static final Op[] OPS = {new Inc(), new Dec(), new Neg(), new Dbl()};

    static final class Pair { final int a, b; Pair(int a, int b) { this.a = a; this.b = b; } int a() { return a; } }
    static class Base { long first; }
    static class Holder extends Base { Object held; }
    interface Op { int apply(int i); }
    static class Inc implements Op { public int apply(int i) { return i + 1; } }
    static class Dec implements Op { public int apply(int i) { return i - 1; } }
    static class Neg implements Op { public int apply(int i) { return -i; } }
    static class Dbl implements Op { public int apply(int i) { return 2 * i; } }

    static int caseLambdaEscapes(int i) { IntSupplier s = () -> i; sink = s; return i; }
    static int caseLambdaLocal(int i) { IntSupplier s = () -> i + 1; return s.getAsInt(); }
    static int caseLambdaConstant(int i) { IntSupplier s = () -> 7; sink = s; return i; }
    static int caseLambdaBody(int i) { IntUnaryOperator f = k -> { sink = new Pair(k, k); return k; }; return f.applyAsInt(i); }
    static int caseReference(int i) { LongFunction<Long> f = Math::negateExact; sink = f.apply(i + 1000); return i; }
    static int caseReusedList(int i) { REUSED.clear(); REUSED.add(LOCK); return i; }
    static int caseConcat(int i) { sink = "n=" + i; return i; }
    static int caseBuilder(int i) { sink = new StringBuilder().append("n=").append(i).toString(); return i; }
    static int caseBoxCached(int i) { sink = i & 63; return i; }
    static int caseBoxHalf(int i) { sink = i & 255; return i; }
    static int caseBoxLarge(int i) { sink = i + 100_000; return i; }
    static int caseBoxOffset(int i) { sink = 200 + (i & 7); return i; }
    static int caseBoxSmallUnseen(int i) { sink = FOUR[i & 3]; return i; }
    static int caseBoxRemainder(int i) { sink = i % 100; return i; }
    static int caseBoxBoolean(int i) { sink = (i & 1) == 0; return i; }
    static int caseBoxDouble(int i) { sink = i * 0.5; return i; }
    static int caseBoxRemoved(int i) { Double d = i * 0.5; return (int) (d + 1); }
    static int caseRareReceiver(int i) { return OPS[i % 500 == 0 ? 1 + i / 500 % 3 : 0].apply(i); }
    static int caseTwoReceivers(int i) { return OPS[i & 1].apply(i); }
    static int caseManyReceivers(int i) { return OPS[i & 3].apply(i); }
    static int caseRareBranch(int i) { if (i % 1000 == 0) sink = new Pair(i, i); return i; }
    static int caseSwitch(int i) {
        switch (i % 400) {
            case 0: sink = new Pair(i, 0); break;
            case 1: sink = new long[2]; break;
            case 2: return 5;
            case 500: sink = new long[3]; break;
            default: i++;
        }
        return i;
    }
    static int caseSwitchEven(int i) {
        switch (i & 3) {
            case 0: sink = new Pair(i, 0); break;
            case 1: sink = new long[2]; break;
            case 2: return 5;
            default: i++;
        }
        return i;
    }
    static int caseHandler(int i) { try { return 100 / (i + 1); } catch (ArithmeticException e) { sink = new int[2]; return 0; } }
    static int caseHotHandler(int i) { try { return FOUR[i & 7]; } catch (ArrayIndexOutOfBoundsException e) { sink = new Pair(i, i); return 0; } }
    static int caseIterator(int i) { for (int k : LIST) i += k; return i; }
    static int caseCopy(int i) { sink = Arrays.copyOf(FOUR, 4); return i; }
    static int caseClone(int i) { sink = FOUR.clone(); return i; }
    static int caseGrid(int i) { sink = new int[2][3]; return i; }
    static int caseUnknownLength(int i) { int[] a = new int[1 + (i & 1)]; a[0] = i; return a[a.length - 1]; }
    static int caseSmallArray(int i) { int[] a = {i, i + 1}; return a[0] + a[1]; }
    static int caseHeld(int i) { Holder h = new Holder(); h.held = new Pair(i, i); sink = h; return i; }
    static int casePassed(int i) { return caseCallee(new Pair(i, i)); }
    static int caseCallee(Pair p) { return p.a(); }
    static void keep(boolean wanted, int i) { if (wanted) sink = new Pair(i, i); }
    static void keepArray(boolean wanted) { if (wanted) sink = new int[2]; }
    static int caseFlagOn(int i) { keep(true, i); keepArray(true); return i; }
    static int caseFlagOff(int i) { keep(false, i); keepArray(false); return i; }
    static Pair make(int i) { return new Pair(i, i); }
    static int caseOneOfTwo(int i) { sink = make(i); return make(i + 1).a(); }
    static int caseLoopLocal(int i) { int t = 0; for (int k = 0; k < 8 + (i & 1); k++) t += new Pair(k, i).a(); return t; }
    static int caseLock(int i) { synchronized (LOCK) { return i + 1; } }
    static int caseLockRemoved(int i) { synchronized (new Object()) { return i + 1; } }
    static synchronized int caseLockedMethod(int i) { return i + 1; }
    static Pair gr\u00f6\u00dfe(int i) { return new Pair(i, i); }
    static int caseUmlaut(int i) { sink = gr\u00f6\u00dfe(i); return i; }
    static int caseTrap(int i) { if (i < 0) return -i * 3; return i; }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < CALLS; i++) { keep(i % 2 == 0, i); keepArray(i % 2 == 0); }
        for (int i = 0; i < CALLS / 4; i++) {
            List<Object> grown = new ArrayList<>();
            for (int k = 0; k < 3; k++) grown.add(LOCK);
            sink = grown;
        }
        measure("caseBoxCached", Kinds::caseBoxCached);
        measure("caseLambdaEscapes", Kinds::caseLambdaEscapes);
        measure("caseLambdaLocal", Kinds::caseLambdaLocal);
        measure("caseLambdaConstant", Kinds::caseLambdaConstant);
        measure("caseLambdaBody", Kinds::caseLambdaBody);
        measure("caseConcat", Kinds::caseConcat);
        measure("caseBuilder", Kinds::caseBuilder);
        measure("caseBoxHalf", Kinds::caseBoxHalf);
        measure("caseBoxLarge", Kinds::caseBoxLarge);
        measure("caseBoxOffset", Kinds::caseBoxOffset);
        measure("caseBoxSmallUnseen", Kinds::caseBoxSmallUnseen);
        measure("caseBoxRemainder", Kinds::caseBoxRemainder);
        measure("caseReference", Kinds::caseReference);
        measure("caseReusedList", Kinds::caseReusedList);
        measure("caseBoxBoolean", Kinds::caseBoxBoolean);
        measure("caseBoxDouble", Kinds::caseBoxDouble);
        measure("caseBoxRemoved", Kinds::caseBoxRemoved);
        measure("caseRareReceiver", Kinds::caseRareReceiver);
        measure("caseTwoReceivers", Kinds::caseTwoReceivers);
        measure("caseManyReceivers", Kinds::caseManyReceivers);
        measure("caseRareBranch", Kinds::caseRareBranch);
        measure("caseSwitch", Kinds::caseSwitch);
        measure("caseSwitchEven", Kinds::caseSwitchEven);
        measure("caseHandler", Kinds::caseHandler);
        measure("caseHotHandler", Kinds::caseHotHandler);
        measure("caseIterator", Kinds::caseIterator);
        measure("caseCopy", Kinds::caseCopy);
        measure("caseClone", Kinds::caseClone);
        measure("caseGrid", Kinds::caseGrid);
        measure("caseUnknownLength", Kinds::caseUnknownLength);
        measure("caseSmallArray", Kinds::caseSmallArray);
        measure("caseHeld", Kinds::caseHeld);
        measure("casePassed", Kinds::casePassed);
        measure("caseFlagOn", Kinds::caseFlagOn);
        measure("caseFlagOff", Kinds::caseFlagOff);
        measure("caseOneOfTwo", Kinds::caseOneOfTwo);
        measure("caseLoopLocal", Kinds::caseLoopLocal);
        measure("caseLock", Kinds::caseLock);
        measure("caseLockRemoved", Kinds::caseLockRemoved);
        measure("caseLockedMethod", Kinds::caseLockedMethod);
        measure("caseUmlaut", Kinds::caseUmlaut);
        measure("caseTrap", Kinds::caseTrap);
        caseTrap(-1);
        if (args.length > 0) System.in.read();
    }

    static void measure(String name, IntUnaryOperator call) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long thread = Thread.currentThread().getId();
        long bytes = 0;
        for (int pass = 0; pass < 2; pass++) {
            long before = threads.getThreadAllocatedBytes(thread);
            for (int i = 0; i < CALLS; i++) call.applyAsInt(i);
            bytes = threads.getThreadAllocatedBytes(thread) - before;
        }
        System.out.println(name.concat(" ").concat(Double.toString((double) bytes / CALLS)));
    }
}
