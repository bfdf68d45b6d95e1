package irlsp.instrument;

import com.oracle.truffle.runtime.OptimizedTruffleRuntime;
import java.nio.file.Path;

/** Starts each part of the instrument. They write into the folder that Graal dumps to. */
public final class Instrument {
    private Instrument() {}

    public static void start() {
        String folder = System.getProperty("jdk.graal.DumpPath", System.getProperty("graal.DumpPath"));
        if (folder != null) {
            OptimizedTruffleRuntime.getRuntime().addListener(new Tables(Path.of(folder).toAbsolutePath()));
        }
    }
}
