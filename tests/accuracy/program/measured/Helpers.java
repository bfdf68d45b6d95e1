package measured;

import java.util.function.IntUnaryOperator;

final class Helpers {
    static Object kept;

    record Vec(double x, double y) {
        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y);
        }

        double dot(Vec other) {
            return x * other.x + y * other.y;
        }
    }

    record Link(int value, Link next) {}

    static final class Counter implements AutoCloseable {
        private int count;

        Counter(int count) {
            this.count = count;
        }

        int next() {
            return ++count;
        }

        @Override
        public void close() {
            count = 0;
        }
    }

    static final class Miss extends RuntimeException {
        Miss() {
            super(null, null, false, false);
        }
    }

    static Vec diagonal(int length) {
        return new Vec(length, length);
    }

    static void keep(Object value) {
        kept = value;
    }

    static int sum(int... values) {
        int total = 0;
        for (int value : values) {
            total += value;
        }
        return total;
    }

    static int twice(IntUnaryOperator step, int start) {
        return step.applyAsInt(step.applyAsInt(start));
    }

    static int even(int value) {
        if ((value & 1) == 1) {
            throw new IllegalArgumentException("odd");
        }
        return value;
    }
}
