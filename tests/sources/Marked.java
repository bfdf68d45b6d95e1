package marked;

import java.util.*;
import java.util.function.*;

/**
 * A comment lists the expressions that begin on its line, for each kind of work that it names.
 * Größe, 面积 and 🙂 keep the file from being ASCII.
 */
class Marked {
    static Object sink = new int[1]; // allocation: new int[1]
    final List<Long> own = new ArrayList<>(); // allocation: new ArrayList<>()
    Integer count = 0; // box: 0

    static {
        sink = new Object(); // allocation: new Object()
    }

    {
        own.add(7L); // box: 7L ; call: own.add(7L)
    }

    Marked(int size) {
        sink = new long[size][2]; // allocation: new long[size][2]
    }

    record Pair(Object left, Object right) {
        Pair {
            sink = new StringBuilder(); // allocation: new StringBuilder()
        }

        Pair swapped() {
            return new Pair(right, left); // allocation: new Pair(right, left)
        }
    }

    enum Mode {
        PLAIN,
        FANCY {
            Object make() {
                return new BitSet(); // allocation: new BitSet()
            }
        }
    }

    class Inner {
        Object make() {
            return new Inner(); // allocation: new Inner()
        }
    }

    Object severalOnALine(int i) {
        sink = new Pair("🙂", new BitSet()); // allocation: new Pair("🙂", new BitSet()) | new BitSet()
        sink = i > 0 ? new BitSet(1) : new BitSet(2); // allocation: new BitSet(1) | new BitSet(2)
        sink = new int[] {i}; sink = new int[i]; // allocation: new int[] {i} | new int[i]
        return new Pair(i, i + 1); // box: i | i + 1
    }

    Object overSeveralLines(List<String> words, int limit) {
        sink = List.of(
                new BitSet(limit), // allocation: new BitSet(limit)
                new BitSet(0)); // allocation: new BitSet(0)
        return words.stream() // call: words.stream()
                .filter(word -> word.length() > limit) // allocation: word -> word.length() > limit
                .map(String::trim) // call: map(String::trim)
                .map(word -> word + limit) // allocation: word -> word + limit | word + limit
                .toList(); // call: toList()
    }

    Long boxes(Map<Integer, Double> map, List<String> words, int i, float f) {
        Long wide = i + 1000L; // box: i + 1000L
        map.put(i, f * 2.0); // box: i | f * 2.0
        sink = words.get(i).length(); // box: length()
        sink = Math.max(i, 2); // box: Math.max(i, 2)
        sink = Long.valueOf(i); // box: Long.valueOf(i)
        Object[] both = {f, 'c'}; // box: f | 'c' ; allocation: {f, 'c'}
        count++; // box: count++
        wide += i; // box: wide += i
        for (Integer each : new int[] {1}) { // box: each : new int[] {1}
            sink = (Object) (each * 2); // box: (each * 2)
        }
        return wide - 1; // box: wide - 1
    }

    static int sum(int first, int... rest) {
        return first;
    }

    String hiddenWork(List<String> words, String name, int i) {
        sum(i, i + 1, i + 2); // allocation: sum(i, i + 1, i + 2)
        sink = String.format("%s", name.trim()); // allocation: String.format("%s", name.trim())
        for (String word : words) { // call: words
            name += word; // allocation: name += word
        }
        synchronized (own) { // lock: synchronized (own)
            sink = i + 1 + name + i; // allocation: i + 1 + name + i
        }
        switch (name) { // call: switch (name)
            default:
                return name;
        }
    }

    void functions(int i) {
        Supplier<Object> inner = () -> new BitSet(i); // allocation: () -> new BitSet(i) | new BitSet(i)
        Runnable block = () -> { // allocation: () ->
            sink = new ArrayDeque<>(i); // allocation: new ArrayDeque<>(i)
        };
        sink = new Object() { // allocation: new Object()
            public String toString() {
                return new String(); // allocation: new String()
            }
        };
        class Local {
            Object make() {
                return new Local(); // allocation: new Local()
            }
        }
    }

    Object overloaded(int i) { return new BitSet(i); } Object overloaded(String s) { return new BitSet(0); } // allocation: new BitSet(i) | new BitSet(0)
}
