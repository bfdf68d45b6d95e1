import java.util.Objects;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/** Work that a log alone gets wrong. Each case is called from `main`, and compiled on its own. */
public class Survivors {
    interface Step { int next(int i); }
    static final class Node { Node other; int value; }
    static final Step[] STEPS = {i -> i + 1, i -> i + 2, i -> i + 3};
    static final int[] NUMBERS = new int[256];
    static final Object LOCK = new Object();
    static Object sink;

    static int unusedArray(int i) {
        int[] wide = new int[70];
        wide[0] = i;
        return wide[0] + wide[69];
    }

    static int nested(int i) {
        Node inner = new Node();
        inner.value = i;
        Node outer = new Node();
        outer.other = inner;
        return outer.other.value;
    }

    static int holdsItself(int i) {
        Node node = new Node();
        node.other = node;
        node.value = i;
        return node.other.value;
    }

    static int hashes(int i) {
        return Objects.hash(i + 500, i + 900);
    }

    static int dispatches(int i) {
        return STEPS[i % 3].next(i);
    }

    static int locks(int i) {
        synchronized (new Object()) { i++; }
        synchronized (LOCK) { return i + NUMBERS[0]; }
    }

    static int lane(IntVector vector) {
        return vector.lane(0);
    }

    static int passesVector(int i) {
        return lane(IntVector.fromArray(IntVector.SPECIES_128, NUMBERS, 0).add(i));
    }

    static int keepsVector(int i) {
        return IntVector.fromArray(IntVector.SPECIES_128, NUMBERS, 0).add(i).reduceLanes(VectorOperators.ADD);
    }

    static int callsInLoop(int i) {
        int a = i, b = 1;
        for (int k = 0; k < 64; k++) {
            a += apart(k) * b;
            b ^= a;
        }
        return a + b;
    }

    static int apart(int i) {
        return i * 3;
    }

    static int plainLoop(int i) {
        for (int number : NUMBERS) i = i * 31 + number;
        return i;
    }

    static int allocatesInLoop(int i) {
        for (int k = 0; k < 64; k++) sink = new Node();
        return i;
    }

    static int run(String name, int i) {
        return switch (name) {
            case "unusedArray" -> unusedArray(i);
            case "nested" -> nested(i);
            case "holdsItself" -> holdsItself(i);
            case "hashes" -> hashes(i);
            case "dispatches" -> dispatches(i);
            case "locks" -> locks(i);
            case "passesVector" -> passesVector(i);
            case "keepsVector" -> keepsVector(i);
            case "callsInLoop" -> callsInLoop(i);
            case "plainLoop" -> plainLoop(i);
            default -> allocatesInLoop(i);
        };
    }

    public static void main(String[] names) {
        var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        for (String name : names) {
            for (int i = 0; i < 30_000; i++) run(name, i);
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 10_000; i++) run(name, i);
            System.out.println(name + " " + Math.round((threads.getCurrentThreadAllocatedBytes() - before) / 1e4));
        }
    }
}
