package measured;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Supplier;

final class Shop {
    static Object kept;

    enum Side { BUY, SELL }

    record Order(String symbol, Side side, long price, int quantity) {}

    record Key(String symbol, Side side) {}

    record Range(int low, int high) implements Iterable<Integer> {
        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<>() {
                int next = low;

                @Override
                public boolean hasNext() {
                    return next < high;
                }

                @Override
                public Integer next() {
                    return next++;
                }
            };
        }
    }

    sealed interface Expr {
        int eval(int x);
    }

    record Lit(int value) implements Expr {
        public int eval(int x) { return value; }
    }

    record Var() implements Expr {
        public int eval(int x) { return x; }
    }

    record Neg(Expr of) implements Expr {
        public int eval(int x) { return -of.eval(x); }
    }

    record Add(Expr left, Expr right) implements Expr {
        public int eval(int x) { return left.eval(x) + right.eval(x); }
    }

    record Mul(Expr left, Expr right) implements Expr {
        public int eval(int x) { return left.eval(x) * right.eval(x); }
    }

    static final class Builder {
        String symbol;
        long price;
        int quantity;

        Builder symbol(String value) { symbol = value; return this; }
        Builder price(long value) { price = value; return this; }
        Builder quantity(int value) { quantity = value; return this; }
        Order build() { return new Order(symbol, Side.BUY, price, quantity); }
    }

    static final class Pool {
        final ArrayDeque<byte[]> free = new ArrayDeque<>();

        byte[] take() {
            byte[] buffer = free.poll();
            return buffer == null ? new byte[256] : buffer;
        }

        void give(byte[] buffer) {
            free.push(buffer);
        }
    }

    static final class Lazy {
        volatile int[] value;

        int[] get() {
            if (value == null) {
                synchronized (this) {
                    if (value == null) {
                        value = new int[4];
                    }
                }
            }
            return value;
        }
    }

    static final class Refused extends Exception {
        static final Refused ONE = new Refused();

        Refused() {
            super(null, null, false, false);
        }
    }

    static Order[] orders() {
        return new Order[] {
            new Order("AA", Side.BUY, 1000, 7), new Order("BB", Side.SELL, 2000, 3),
            new Order("CC", Side.BUY, 3000, 9), new Order("DD", Side.SELL, 4000, 1),
        };
    }

    static Range bounds(int[] values, int seed) {
        int low = seed, high = seed;
        for (int value : values) {
            low = Math.min(low, value);
            high = Math.max(high, value);
        }
        return new Range(low, high);
    }

    static void log(int level, int needed, Supplier<String> message) {
        if (level >= needed) {
            kept = message.get();
        }
    }

    static void logAll(int level, int needed, String format, Object... arguments) {
        if (level >= needed) {
            kept = arguments;
        }
    }

    static void refuseOdd(int value) throws Refused {
        if ((value & 1) == 1) {
            throw Refused.ONE;
        }
    }

    static int keepIfDiagonal(Range cell) {
        if (cell.low() == cell.high()) {
            kept = cell;
        }
        return cell.low();
    }

    static int depth(Range range) {
        return range.low() >= range.high() ? 0 : 1 + depth(new Range(range.low() + 1, range.high()));
    }

    static String nameOr(String name, int id) {
        return name != null ? name : new String(new char[] {'#', (char) ('0' + (id & 7))});
    }
}
