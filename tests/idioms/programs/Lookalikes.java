package idioms;

import java.math.BigDecimal;
import java.util.*;
import java.util.function.IntUnaryOperator;

/** Each marked line looks like an idiom whose fix would break it. */
public class Lookalikes extends Examples implements IntUnaryOperator {
    static class Node { Node parent; }
    record Parsed(Node node) {}

    static Parsed parse() {
        Node node = new Node(); // must be new
        return new Parsed(node); // must be new
    }

    static List<String> columns() {
        return Arrays.asList("id", "name"); // must be new
    }

    static int counted(int i) {
        int[] counts = {0, 0, 0, 0}; // must be new
        counts[i & 3]++;
        return counts[i >> 2 & 3];
    }

    static int sorted(int i) {
        int[] order = {3, 1, 2}; // must be new
        Arrays.sort(order, i & 1, 3);
        return order[0];
    }

    static int flagged(int i) {
        EnumSet<Thread.State> states = EnumSet.of(Thread.State.NEW); // must be new
        if ((i & 1) == 0) states.add(Thread.State.BLOCKED);
        return Objects.hashCode(keep(states.iterator()).next().name());
    }

    public int applyAsInt(int i) {
        keep(parse()).node().parent = null;
        keep(columns()).set(0, WORDS[i & 3]);
        keep(new BigDecimal(LINES[0].length() + i)); // must be new
        keep(List.of(WORDS[i & 3], "x", "y")); // must be new
        keep(new int[] {i, 2, 3}); // must be new
        return counted(i) + sorted(i) + flagged(i);
    }
}
