package shop.bench;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/** Its benchmark runs under the name of a nested class, which only inherits it. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public abstract class Batches {
    public static class Small extends Batches {}

    @Benchmark
    @OperationsPerInvocation(4)
    public void batch(Blackhole sink) {
        sink.consume(new long[6]);
    }
}
