package measured;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import measured.Helpers.Counter;
import measured.Helpers.Link;
import measured.Helpers.Vec;

/** Each public method is measured. Which of them allocate is for the compiler to decide. */
public final class Cases {
    static Object sink;
    static final List<Integer> NUMBERS = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8));
    static final String[] WORDS = {"alpha", "beta", "gamma", "delta"};
    static final Map<String, Integer> LENGTHS = new HashMap<>(Map.of("alpha", 5, "beta", 4, "gamma", 5, "delta", 5));
    static final Map<Integer, Integer> TOTALS = new HashMap<>();
    static final ArrayDeque<String> QUEUE = new ArrayDeque<>();
    static final StringBuilder BUFFER = new StringBuilder(64);
    static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
    static final RuntimeException REUSED = new Helpers.Miss();

    // Objects, and small helpers that are freely inlined

    public static int arithmetic(int i) {
        return Math.max(i * 31, Integer.bitCount(i)) ^ (i >>> 3);
    }

    public static int objectStored(int i) {
        sink = new Vec(i, i + 1);
        return i;
    }

    public static int objectLocal(int i) {
        return (int) new Vec(i, 1).plus(new Vec(2, i)).dot(Helpers.diagonal(i));
    }

    public static int helperResultStored(int i) {
        sink = Helpers.diagonal(i).plus(new Vec(1, 2));
        return i;
    }

    public static int storedByHelper(int i) {
        Helpers.keep(new Counter(i));
        return i;
    }

    public static int storedSometimes(int i) {
        Vec v = new Vec(i, i);
        if ((i & 3) == 0) {
            sink = v;
        }
        return (int) v.x();
    }

    public static int storedAlmostNever(int i) {
        if (i % 5000 == 0) {
            sink = new Counter(i);
        }
        return i;
    }

    public static int eitherOfTwo(int i) {
        Counter counter = (i & 1) == 0 ? new Counter(i) : new Counter(-i);
        return counter.next();
    }

    public static int nestedLocal(int i) {
        Link pair = new Link(i, new Link(i + 1, null));
        return pair.value() + pair.next().value();
    }

    public static int lockedLocal(int i) {
        Counter counter = new Counter(i);
        synchronized (counter) {
            return counter.next();
        }
    }

    // Loops and arrays

    public static int chainInLoop(int i) {
        Link head = null;
        for (int k = 0; k < 20 + (i & 1); k++) {
            head = new Link(k, head);
        }
        sink = head;
        return i;
    }

    public static int temporariesInLoop(int i) {
        double total = 0;
        for (int k = 0; k < 20 + (i & 1); k++) {
            total += new Vec(k, i).dot(Helpers.diagonal(k));
        }
        return (int) total;
    }

    public static int carriedThroughLoop(int i) {
        Vec sum = new Vec(0, 0);
        for (int k = 0; k < 20 + (i & 1); k++) {
            sum = sum.plus(new Vec(k, i));
        }
        return (int) sum.x();
    }

    public static int arrayStored(int i) {
        sink = new long[] {i, i + 1, i + 2};
        return i;
    }

    public static int arrayLocal(int i) {
        int[] pair = {i, i * 2};
        return pair[0] + pair[1];
    }

    public static int arrayOfVariableLength(int i) {
        int[] scratch = new int[8 + (i & 7)];
        scratch[i & 7] = i;
        return scratch[3];
    }

    public static int arrayCloned(int i) {
        sink = TABLE.clone();
        return i;
    }

    public static int arrayCopied(int i) {
        sink = Arrays.copyOf(WORDS, 6);
        return i;
    }

    public static int matrix(int i) {
        sink = new double[3][4];
        return i;
    }

    public static int varargsSummed(int i) {
        return Helpers.sum(i, i + 1, i + 2);
    }

    // Boxes

    public static int boxStored(int i) {
        sink = i * 0.5;
        return i;
    }

    public static int boxLocal(int i) {
        Long boxed = i + 1000L;
        return (int) (boxed + 1);
    }

    public static int boxedFlag(int i) {
        sink = (i & 1) == 0;
        return i;
    }

    public static int boxedFromCache(int i) {
        sink = i & 63;
        return i;
    }

    public static int boxedAccumulator(int i) {
        Long total = 1000L;
        for (int k = 0; k < 10 + (i & 1); k++) {
            total += k;
        }
        sink = total;
        return i;
    }

    public static int hashOfBoxes(int i) {
        return Objects.hash(i + 1000, i * 0.5);
    }

    // Collections

    public static int listBuilt(int i) {
        List<String> list = new ArrayList<>();
        list.add(WORDS[i & 3]);
        sink = list;
        return i;
    }

    public static int listIterated(int i) {
        int total = i;
        for (int number : NUMBERS) {
            total += number;
        }
        return total;
    }

    public static int linkedListBuilt(int i) {
        List<String> list = new LinkedList<>();
        list.add(WORDS[i & 3]);
        list.add(WORDS[0]);
        sink = list;
        return i;
    }

    public static int mapRead(int i) {
        return LENGTHS.get(WORDS[i & 3]);
    }

    public static int mapUpdated(int i) {
        TOTALS.put(i & 15, i + 1000);
        return i;
    }

    public static int mapIterated(int i) {
        int total = i;
        for (Map.Entry<String, Integer> entry : LENGTHS.entrySet()) {
            total += entry.getValue();
        }
        return total;
    }

    public static int queueReused(int i) {
        QUEUE.addLast(WORDS[i & 3]);
        return QUEUE.pollFirst().length();
    }

    public static int optionalChain(int i) {
        return Optional.of(WORDS[i & 3]).map(String::length).orElse(0);
    }

    // Lambdas and streams

    public static int lambdaStored(int i) {
        sink = (IntSupplier) () -> i + 1;
        return i;
    }

    public static int lambdaInlined(int i) {
        return Helpers.twice(x -> x + i, 1);
    }

    public static int lambdaWithoutCaptures(int i) {
        sink = (IntUnaryOperator) x -> x + 1;
        return i;
    }

    public static int anonymousStored(int i) {
        sink = new IntSupplier() {
            @Override
            public int getAsInt() {
                return i;
            }
        };
        return i;
    }

    public static int streamSummed(int i) {
        return NUMBERS.stream().filter(n -> n > (i & 3)).mapToInt(n -> n * 2).sum();
    }

    public static int streamCollected(int i) {
        sink = IntStream.range(0, 4).mapToObj(k -> WORDS[k]).toList();
        return i;
    }

    // Strings

    public static int concatenated(int i) {
        sink = WORDS[i & 3] + "-" + i;
        return i;
    }

    public static int builderStored(int i) {
        sink = new StringBuilder().append(WORDS[i & 3]).append('!').toString();
        return i;
    }

    public static int builderReused(int i) {
        BUFFER.setLength(0);
        return BUFFER.append(WORDS[i & 3]).append('!').length();
    }

    public static int substringStored(int i) {
        sink = WORDS[i & 3].substring(1, 4);
        return i;
    }

    public static int stringScanned(int i) {
        String word = WORDS[i & 3];
        return word.indexOf('a') + word.charAt(1) + (word.equals("beta") ? 1 : 0);
    }

    public static int stringSwitch(int i) {
        return switch (WORDS[i & 3]) {
            case "alpha" -> 1;
            case "beta" -> 2;
            default -> 3;
        };
    }

    public static int formatted(int i) {
        return String.format("%s!", WORDS[i & 3]).length();
    }

    // Exceptions

    public static int thrownAndCaught(int i) {
        try {
            return Helpers.even(i);
        } catch (IllegalArgumentException odd) {
            return -1;
        }
    }

    public static int neverThrown(int i) {
        if (i < 0) {
            throw new IllegalStateException("negative: " + i);
        }
        return i;
    }

    public static int reusedException(int i) {
        try {
            if ((i & 1) == 1) {
                throw REUSED;
            }
            return i;
        } catch (Helpers.Miss miss) {
            return -1;
        }
    }

    public static int resourceClosed(int i) {
        try (Counter counter = new Counter(i)) {
            return counter.next();
        }
    }

    // The JDK's value classes

    public static int enumValues(int i) {
        return TimeUnit.values()[i & 3].ordinal();
    }

    public static int durationLocal(int i) {
        return (int) Duration.ofSeconds(i + 1).toMillis();
    }

    public static int decimalStored(int i) {
        sink = BigDecimal.valueOf(i + 100).add(BigDecimal.ONE);
        return i;
    }

    public static int bufferFilled(int i) {
        sink = ByteBuffer.allocate(8).putInt(i).array();
        return i;
    }
}
