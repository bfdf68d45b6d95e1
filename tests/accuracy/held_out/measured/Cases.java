package measured;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.*;
import java.util.regex.*;
import measured.Shop.*;

/** Written after the rules, and held by no test, to show how irlsp does on code that it has not seen. */
public final class Cases {
    static Object sink;
    static final Order[] ORDERS = Shop.orders();
    static final List<Order> BOOK = List.of(ORDERS);
    static final EnumMap<Side, int[]> BY_SIDE = new EnumMap<>(Map.of(Side.BUY, new int[1], Side.SELL, new int[1]));
    static final TreeMap<Long, Order> BY_PRICE = new TreeMap<>();
    static final Map<Key, Order> BY_KEY = new HashMap<>();
    static final ConcurrentHashMap<String, LongAdder> HITS = new ConcurrentHashMap<>();
    static final Map<String, Integer> COUNTS = new HashMap<>();
    static final Set<String> SYMBOLS = new HashSet<>(List.of("AA", "BB"));
    static final PriorityQueue<Order> HEAP = new PriorityQueue<>(Comparator.comparingLong(Order::price));
    static final ThreadLocal<int[]> SCRATCH = ThreadLocal.withInitial(() -> new int[4]);
    static final AtomicReference<Range> SEEN = new AtomicReference<>(new Range(0, 0));
    static final AtomicLong TOTAL = new AtomicLong();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final BitSet BITS = new BitSet(1024);
    static final Pattern DIGITS = Pattern.compile("[0-9]+");
    static final Matcher MATCHER = DIGITS.matcher("");
    static final String[] LINES = {"AA,12", "BB,345", "CC,6789", "DD,1"};
    static final String[] NUMBERS = {"12", "345", "6789", "1"};
    static final Expr TREE = new Add(new Mul(new Var(), new Lit(3)), new Neg(new Lit(2)));
    static final List<Order> REUSED = new ArrayList<>(8);
    static final CopyOnWriteArrayList<IntConsumer> LISTENERS = new CopyOnWriteArrayList<>();
    static final Pool POOL = new Pool();
    static final Lazy LAZY = new Lazy();
    static final int[] SORTED = {1, 4, 9, 16, 25, 36, 49, 64};
    static final Random RANDOM = new Random(1);
    static int level = 3, last;

    static {
        for (Order order : ORDERS) {
            BY_PRICE.put(order.price(), order);
            BY_KEY.put(new Key(order.symbol(), order.side()), order);
        }
        LISTENERS.add(value -> last = value);
    }

    public static int enumMapCounted(int i) {
        return ++BY_SIDE.get(ORDERS[i & 3].side())[0];
    }

    public static int treeFloor(int i) {
        return BY_PRICE.floorEntry(5000L + i).getValue().quantity();
    }

    public static int compositeKey(int i) {
        Order order = ORDERS[i & 3];
        return BY_KEY.get(new Key(order.symbol(), order.side())).quantity();
    }

    public static int computedOnce(int i) {
        HITS.computeIfAbsent(ORDERS[i & 3].symbol(), symbol -> new LongAdder()).increment();
        return i;
    }

    public static int merged(int i) {
        return COUNTS.merge(ORDERS[i & 3].symbol(), 1, Integer::sum);
    }

    public static int member(int i) {
        return SYMBOLS.contains(ORDERS[i & 3].symbol()) ? 1 : 0;
    }

    public static int heapCycled(int i) {
        HEAP.add(ORDERS[i & 3]);
        HEAP.add(ORDERS[(i + 1) & 3]);
        return HEAP.poll().quantity() + HEAP.poll().quantity();
    }

    public static int threadLocal(int i) {
        int[] scratch = SCRATCH.get();
        return scratch[i & 3]++;
    }

    public static int casLoop(int i) {
        return SEEN.updateAndGet(range -> new Range(range.low(), i)).high();
    }

    public static int accumulated(int i) {
        return (int) TOTAL.accumulateAndGet(i, Math::max);
    }

    public static int guarded(int i) {
        LOCK.lock();
        try {
            return last += i;
        } finally {
            LOCK.unlock();
        }
    }

    public static int bitFlipped(int i) {
        BITS.flip(i & 1023);
        return BITS.nextSetBit(i & 511);
    }

    public static int regexFresh(int i) {
        return DIGITS.matcher(LINES[i & 3]).find() ? 1 : 0;
    }

    public static int regexReused(int i) {
        return MATCHER.reset(LINES[i & 3]).find() ? 1 : 0;
    }

    public static int split(int i) {
        return LINES[i & 3].split(",").length;
    }

    public static int parsed(int i) {
        return Integer.parseInt(NUMBERS[i & 3]);
    }

    public static int parsedInPlace(int i) {
        String line = LINES[i & 3];
        return Integer.parseInt(line, 3, line.length(), 10);
    }

    public static int encoded(int i) {
        return LINES[i & 3].getBytes(StandardCharsets.UTF_8).length;
    }

    public static int charsCopied(int i) {
        int total = 0;
        for (char letter : LINES[i & 3].toCharArray()) {
            total += letter;
        }
        return total;
    }

    public static int trimmedAlready(int i) {
        return LINES[i & 3].trim().length();
    }

    public static int upperAlready(int i) {
        return LINES[i & 3].toUpperCase(Locale.ROOT).length();
    }

    public static int lowered(int i) {
        return LINES[i & 3].toLowerCase(Locale.ROOT).length();
    }

    public static int printed(int i) {
        sink = Integer.toString(i);
        return i;
    }

    public static int joined(int i) {
        return String.join("/", LINES[i & 3], "x").length();
    }

    public static int evaluated(int i) {
        return TREE.eval(i);
    }

    public static int matchedByType(int i) {
        Object value = (i & 1) == 0 ? ORDERS[0] : LINES[0];
        return value instanceof Order order ? order.quantity() : value instanceof String text ? text.length() : 0;
    }

    public static int twoResults(int i) {
        Range range = Shop.bounds(SORTED, i);
        return range.high() - range.low();
    }

    public static int built(int i) {
        return new Builder().symbol("AA").price(i).quantity(3).build().quantity();
    }

    public static int builtAndKept(int i) {
        sink = new Builder().symbol("AA").price(i).quantity(3).build();
        return i;
    }

    public static int ownIterator(int i) {
        int total = 0;
        for (int step : new Range(1000, 1004 + (i & 3))) {
            total += step;
        }
        return total;
    }

    public static int listCleared(int i) {
        REUSED.clear();
        REUSED.add(ORDERS[i & 3]);
        REUSED.add(ORDERS[0]);
        return REUSED.size();
    }

    public static int listCopied(int i) {
        sink = new ArrayList<>(BOOK);
        return i;
    }

    public static int listWrapped(int i) {
        return Collections.unmodifiableList(Arrays.asList(ORDERS)).get(i & 3).quantity();
    }

    public static int subList(int i) {
        return BOOK.subList(1, 3).get(i & 1).quantity();
    }

    public static int eachWithCapture(int i) {
        int[] total = {i};
        BOOK.forEach(order -> total[0] += order.quantity());
        return total[0];
    }

    public static int notified(int i) {
        for (IntConsumer listener : LISTENERS) {
            listener.accept(i);
        }
        return last;
    }

    public static int pooled(int i) {
        byte[] buffer = POOL.take();
        buffer[0] = (byte) i;
        POOL.give(buffer);
        return buffer.length;
    }

    public static int lazilyMade(int i) {
        return LAZY.get()[i & 3];
    }

    public static int loggedNever(int i) {
        Shop.log(level, 5, () -> "order " + i);
        return i;
    }

    public static int loggedNeverWithArguments(int i) {
        Shop.logAll(level, 5, "order {} {}", i + 1000, ORDERS[i & 3]);
        return i;
    }

    public static int checked(int i) {
        return Objects.requireNonNull(ORDERS[Objects.checkIndex(i & 3, 4)], "order").quantity();
    }

    public static int searched(int i) {
        return Arrays.binarySearch(SORTED, i & 63);
    }

    public static int sortedCopy(int i) {
        Order[] copy = ORDERS.clone();
        Arrays.sort(copy, Comparator.comparingInt(Order::quantity));
        return copy[i & 3].quantity();
    }

    public static int rolled(int i) {
        return RANDOM.nextInt(100) + ThreadLocalRandom.current().nextInt(10);
    }

    public static int dateShifted(int i) {
        return LocalDate.of(2020, 1, 1 + (i & 15)).plusDays(3).getDayOfMonth();
    }

    public static int instantKept(int i) {
        sink = Instant.ofEpochSecond(i + 1);
        return i;
    }

    public static int bigProduct(int i) {
        return BigInteger.valueOf(i + 100).multiply(BigInteger.TEN).intValue();
    }

    public static int futureDone(int i) {
        return CompletableFuture.completedFuture(ORDERS[i & 3]).join().quantity();
    }

    public static int genericIdentity(int i) {
        Function<Integer, Integer> doubled = value -> value * 2;
        return doubled.apply(i + 1000);
    }

    public static int recordsCompared(int i) {
        return new Range(i, 1).equals(new Range(i, i & 1)) ? new Range(1, i).hashCode() : 0;
    }

    public static int madeInCatch(int i) {
        try {
            Shop.refuseOdd(i);
            return i;
        } catch (Refused refused) {
            sink = new Range(i, i);
            return -1;
        }
    }

    public static int madeInSwitch(int i) {
        switch (i & 7) {
            case 0 -> sink = new long[4];
            case 1, 2 -> last++;
            default -> last--;
        }
        return last;
    }

    public static int grid(int i) {
        int total = 0;
        for (int row = 0; row < 3 + (i & 1); row++) {
            for (int column = 0; column < 5 + (i & 1); column++) {
                total += Shop.keepIfDiagonal(new Range(row, column));
            }
        }
        return total;
    }

    public static int recursive(int i) {
        return Shop.depth(new Range(0, 4 + (i & 3)));
    }

    public static int orElseShared(int i) {
        return Shop.nameOr(LINES[i & 3], i).length();
    }

    public static int orElseSharedMissing(int i) {
        return Shop.nameOr(null, i).length();
    }
}
