package shop.core;

public final class Prices {
    public static Object last;

    public static void note(long cents) {
        last = new long[] {cents, cents / 100};
    }
}
