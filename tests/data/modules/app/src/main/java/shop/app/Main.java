package shop.app;

import org.apache.commons.lang3.tuple.Pair;
import shop.core.Prices;

public final class Main {
    static Object order;

    static void sell(String item, int count) {
        order = Pair.of(item, item);
        Prices.note(count);
    }

    public static void main(String[] arguments) {
        for (int count = 0; count < 2_000_000; count++) {
            sell("tea", count);
        }
    }
}
