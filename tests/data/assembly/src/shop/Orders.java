package shop;

public class Orders {
    interface Fee { int of(int cents); }
    static final class Flat implements Fee { public int of(int cents) { return 30; } }
    static final class Tenth implements Fee { public int of(int cents) { return cents / 10; } }
    static final class Free implements Fee { public int of(int cents) { return 0; } }
    record Receipt(long total, int items) {}

    static final Fee[] FEES = {new Flat(), new Tenth(), new Free()};
    static Receipt last;

    static int taxed(int cents) {
        return cents * 107 / (FEES.length + 97);
    }

    static long total(int[] prices, Fee fee) {
        long sum = 0;
        for (int i = 0; i < prices.length; i++) {
            if (prices[i] < 0) throw new IllegalArgumentException("<b>negative</b>");
            sum += taxed(Math.abs(prices[i] - 5));
        }
        sum += fee.of((int) sum);
        last = new Receipt(sum, prices.length);
        return sum;
    }

    public static void main(String[] arguments) {
        int[] prices = new int[40];
        for (int i = 0; i < prices.length; i++) prices[i] = i * 31;
        long all = 0;
        int rounds = Integer.parseInt(arguments[0]);
        for (int i = 0; i < rounds; i++) all += total(prices, FEES[i % 3]);
        System.out.println(all);
    }
}
