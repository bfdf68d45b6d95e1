package irlsp.instrument;

import com.oracle.truffle.runtime.OptimizedTruffleRuntime;
import java.nio.file.Path;

/** Starts each part of the instrument. They write into the folder that Graal dumps to. */
public final class Instrument {
    private Instrument() {}

    public static void start() {
        String folder = System.getProperty("jdk.graal.DumpPath", System.getProperty("graal.DumpPath"));
        if (folder != null) {
            Path dumps = Path.of(folder).toAbsolutePath();
            OptimizedTruffleRuntime.getRuntime().addListener(new Tables(dumps));
            if (Boolean.getBoolean("irlsp.sample")) {
                OptimizedTruffleRuntime.getRuntime().addListener(new Sampler(dumps));
            }
        }
    }
}
