package shop.bench;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import shop.Price;

@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@State(Scope.Thread)
public class PriceBench {
    @State(Scope.Thread)
    public static class Basket {
        @Param({"2", "10"})
        int size;
    }

    int quantity = 3;
    Price kept;

    @Benchmark
    public Price returned() {
        return Price.of(quantity);
    }

    @Benchmark
    public long local() {
        return Price.of(quantity).cents();
    }

    @Benchmark
    public void each(Basket basket) {
        for (int i = 0; i < basket.size; i++) {
            kept = new Price(i, quantity);
        }
    }
}
