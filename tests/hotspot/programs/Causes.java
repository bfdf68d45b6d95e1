import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/**
 * Objects and calls that stay for reasons which the source doesn't show. It prints the bytes per call of each case.
 * The test fills in the lines of arithmetic: a comment `mix N` becomes N statements of 11 bytes each.
 */
public class Causes {
    static Object sink;

    static final class Span implements AutoCloseable {
        static int total;
        final int start;

        Span(int start) { this.start = start; }

        public void close() { int t = total, i = start; /* mix 5 */ total = t; }

        static void end(int i) { int t = total; /* mix 5 */ total = t; }
    }

    static int work(int i) { return i * 3; }

    static int caseResource(int i) {
        try (Span span = new Span(i)) {
            return apart(i) + span.start;
        }
    }

    static int caseFinally(int i) {
        Span span = new Span(i);
        try {
            return apart(i);
        } finally {
            span.close();
        }
    }

    static int caseFinallyWithValues(int i) {
        Span span = new Span(i);
        try {
            return apart(i);
        } finally {
            Span.end(span.start);
        }
    }

    static int caseNothingThrows(int i) {
        try (Span span = new Span(i)) {
            return work(i) + span.start;
        }
    }

    static int caseStoredInCatch(int i) {
        Value value = new Value(i);
        try {
            return apart(i) + value.n;
        } catch (RuntimeException e) {
            sink = value;
            return 0;
        }
    }

    static int apart(int i) { return i + 1; }

    static final class Value {
        final int n;

        Value(int n) { this.n = n; }
    }

    interface Maker { Value make(int i); }
    static final class Plus implements Maker { public Value make(int i) { return new Value(i + 1); } }
    static final class Minus implements Maker { public Value make(int i) { return new Value(i - 1); } }
    static final class Fixed implements Maker {
        static final Value ONE = new Value(1);
        public Value make(int i) { return ONE; }
    }

    static final Maker[] NEW_ONES = {new Plus(), new Minus()}, ONE_NEW = {new Plus(), new Fixed()};

    static int caseTwoMakers(int i) { return NEW_ONES[i & 1].make(i).n; }

    static int caseOneMakesOneShares(int i) {
        Value value = ONE_NEW[i & 1].make(i);
        return value.n + (value == Fixed.ONE ? 1 : 0);
    }

    static int caseBranchForEach(int i) {
        Maker maker = NEW_ONES[i & 1];
        return maker instanceof Plus ? maker.make(i).n : maker.make(i).n;
    }

    static final class Ring {
        Ring next = this;
        int n;
    }

    static int caseHoldsItself(int i) {
        Ring ring = new Ring();
        ring.n = i;
        return apart(i) + ring.next.n;
    }

    static final class Outer {
        final Inner inner = new Inner();
        int n;

        final class Inner { int get() { return n; } }
    }

    static int caseHoldEachOther(int i) {
        Outer outer = new Outer();
        outer.n = i;
        return apart(i) + outer.inner.get();
    }

    static final class OpenRing {
        OpenRing next;
        int n;
    }

    static int caseNullForItself(int i) {
        OpenRing ring = new OpenRing();
        ring.n = i;
        return apart(i) + (ring.next == null ? ring : ring.next).n;
    }

    static final class Reader { int get(OpenRing ring) { return ring.n; } }

    static int caseOneWay(int i) {
        OpenRing ring = new OpenRing();
        ring.n = i;
        return apart(i) + new Reader().get(ring);
    }

    static int caseIdentity(int i) { return System.identityHashCode(new Value(i)); }

    static void keepSecond(Object first, Object second) { sink = second; }

    static int caseUnusedBox(int i) {
        keepSecond(i + 1000L, i + 2000L);
        return i;
    }

    static int big(int i) { int t = 0; /* mix 30 */ return t; }

    static int almostBig(int i) { int t = 0; /* mix 28 */ return t; }

    static int medium(int i) { int t = 0; /* mix 5 */ return t; }

    static int huge(int i) { int t = 0; /* mix 750 */ return t; }

    static int hugeOnce(int i) { int t = 0; /* mix 750 */ return t; }

    static int almostHuge(int i) { int t = 0; /* mix 700 */ return t; }

    static int caseBig(int i) { return big(i) + almostBig(i); }

    static int caseHuge(int i) { return huge(i) + almostHuge(i); }

    static int caseSeldom(int i) { return i % 900 == 0 ? medium(i) : i; }

    static final class Unused {}

    static int takes(int i, Unused unused) { return i * 5 + 1; }

    static int caseUnloaded(int i) { return takes(i, null); }

    static final class Named {}

    static final Class<?> LOADED = Named.class;

    static int takesNamed(int i, Named named) { return i * 5 + 1; }

    static int caseLoaded(int i) { return takesNamed(i, null); }

    static int reads(Value value) { int t = 0, i = value.n; /* mix 30 */ return t; }

    static int casePassed(int i) { return reads(new Value(i)); }

    static int divides(int i) { return 1001 / i + 1002 / (i + 2) + 1003 / (i + 4) + 1004 / (i + 6) + 1005 / (i + 8) | 1; }

    static int fourTimes(int i) { return divides(divides(divides(divides(i)))); }

    static int expands(int i) { int t = 0; /* mix 3 */ return t + fourTimes(fourTimes(fourTimes(fourTimes(i)))); }

    static int caseMuchCode(int i) { return expands(i | 1); }

    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + n; }

    static int caseRecursive(int i) { return depth(6); }

    interface Shape { int area(int i); }
    static final class Small implements Shape { public int area(int i) { return 1; } }
    static final class Large implements Shape { public int area(int i) { int t = 0; /* mix 30 */ return t; } }

    static final Shape SMALL = new Small(), LARGE = new Large();

    static int caseTwoClasses(int i) { return (i % 30 == 0 ? LARGE : SMALL).area(i); }

    static final Object[] KEYS = {"a", 1, 2L, 'c'};

    static int caseSharedHelper(int i) { return Objects.equals(KEYS[i & 3], sink) ? 1 : 0; }

    static final Object[] NAMES = {"a", "b"};

    static int caseOneKindOfKey(int i) { return Objects.equals(NAMES[i & 1], sink) ? 1 : 0; }

    static int caseOwnProfile(int i) {
        Object a = NAMES[i & 1], b = sink;
        return a == b || (a != null && a.equals(b)) ? 1 : 0;
    }

    static void measure(String name, IntUnaryOperator operation) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId();
        for (int i = 0; i < 20_000; i++) operation.applyAsInt(i);
        long before = threads.getThreadAllocatedBytes(id);
        for (int i = 0; i < 4_000; i++) operation.applyAsInt(i);
        System.out.println(name + " " + (threads.getThreadAllocatedBytes(id) - before) / 4_000);
    }

    public static void main(String[] arguments) {
        hugeOnce(1);
        measure("caseResource", Causes::caseResource);
        measure("caseFinally", Causes::caseFinally);
        measure("caseNothingThrows", Causes::caseNothingThrows);
        measure("caseStoredInCatch", Causes::caseStoredInCatch);
        measure("caseTwoMakers", Causes::caseTwoMakers);
        measure("caseOneMakesOneShares", Causes::caseOneMakesOneShares);
        measure("caseHoldsItself", Causes::caseHoldsItself);
        measure("caseHoldEachOther", Causes::caseHoldEachOther);
        measure("caseFinallyWithValues", Causes::caseFinallyWithValues);
        measure("caseBranchForEach", Causes::caseBranchForEach);
        measure("caseLoaded", Causes::caseLoaded);
        measure("casePassed", Causes::casePassed);
        measure("caseMuchCode", Causes::caseMuchCode);
        measure("caseBig", Causes::caseBig);
        measure("caseHuge", Causes::caseHuge);
        measure("caseSeldom", Causes::caseSeldom);
        measure("caseUnloaded", Causes::caseUnloaded);
        measure("caseRecursive", Causes::caseRecursive);
        measure("caseTwoClasses", Causes::caseTwoClasses);
        measure("caseSharedHelper", Causes::caseSharedHelper);
        measure("caseOneKindOfKey", Causes::caseOneKindOfKey);
        measure("caseOwnProfile", Causes::caseOwnProfile);
        measure("caseNullForItself", Causes::caseNullForItself);
        measure("caseOneWay", Causes::caseOneWay);
        measure("caseIdentity", Causes::caseIdentity);
        measure("caseUnusedBox", Causes::caseUnusedBox);
    }
}
