package measured;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/** The types of a small service that routes requests, prices journeys and keeps statistics. */
final class Model {
    private Model() {}

    enum Method { GET, POST, PUT, DELETE }

    enum Permission { READ, WRITE, ADMIN, AUDIT }

    record Request(Method method, String path, int length, long receivedAt) {}

    record Position(double x, double y) {
        Position minus(Position other) {
            return new Position(x - other.x, y - other.y);
        }

        Position scaled(double factor) {
            return new Position(x * factor, y * factor);
        }

        double length() {
            return Math.sqrt(x * x + y * y);
        }
    }

    record Window(int from, int to) implements Iterable<Integer> {
        Window {
            if (from > to) {
                throw new IllegalArgumentException("from " + from + " is after " + to);
            }
        }

        boolean overlaps(Window other) {
            return from < other.to && other.from < to;
        }

        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<>() {
                int next = from;

                @Override
                public boolean hasNext() {
                    return next < to;
                }

                @Override
                public Integer next() {
                    return next++;
                }
            };
        }
    }

    record Timeouts(int connect, int read, int retries) {
        static final class Builder {
            private int connect = 1000;
            private int read = 5000;
            private int retries;

            Builder connect(int millis) {
                connect = millis;
                return this;
            }

            Builder retries(int count) {
                retries = count;
                return this;
            }

            Timeouts build() {
                return new Timeouts(connect, read, retries);
            }
        }
    }

    static final class Leg {
        final int from;
        final int to;

        Leg(int from, int to) {
            this.from = from;
            this.to = to;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Leg leg && leg.from == from && leg.to == to;
        }

        @Override
        public int hashCode() {
            return 31 * from + to;
        }
    }

    static final class Account {
        final long id;
        final String owner;
        final List<String> roles = new ArrayList<>();
        int balance;

        Account(long id, String owner) {
            this.id = id;
            this.owner = owner;
        }

        synchronized int deposit(int amount) {
            return balance += amount;
        }

        @Override
        public int hashCode() {
            return Objects.hash(id, owner);
        }
    }

    sealed interface Fare permits Flat, Metered, Free {
        int cents(int metres);
    }

    record Flat(int price) implements Fare {
        public int cents(int metres) {
            return price;
        }
    }

    record Metered(int base, int perKilometre) implements Fare {
        public int cents(int metres) {
            return base + perKilometre * metres / 1000;
        }
    }

    record Free() implements Fare {
        public int cents(int metres) {
            return 0;
        }
    }

    record Event(int kind, long at, Object subject) {}

    interface Listener {
        int on(Event event);
    }

    static final class Span implements AutoCloseable {
        static long total;
        private final long started;

        Span(long now) {
            started = now;
        }

        @Override
        public void close() {
            total += started;
        }
    }

    static final class Cursor {
        private final String text;
        private int at;

        Cursor(String text) {
            this.text = text;
        }

        boolean more() {
            return at < text.length();
        }

        char take() {
            return text.charAt(at++);
        }
    }

    static final class Rejected extends RuntimeException {
        Rejected(String reason) {
            super(reason);
        }
    }

    /** For control flow, so without a stack trace. */
    static final class Retry extends RuntimeException {
        final int after;

        Retry(int after) {
            super(null, null, false, false);
            this.after = after;
        }
    }

    record Link(int value, Link next) {}
}
