package irlsp.instrument;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.oracle.truffle.api.source.SourceSection;
import com.oracle.truffle.runtime.OptimizedCallTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.WeakHashMap;

/** Writes what {@code irlsp/compilers/truffle_samples.py} reads: a header, then one JSON array a line. */
final class SampleFile {
    private final Path path;
    private final Map<Object, Integer> numbers = new WeakHashMap<>();
    private final StringBuilder unwritten = new StringBuilder("[\"irlsp-samples\"]\n");
    private int functions;
    private int samples;

    SampleFile(Path dumps) {
        path = dumps.resolve("truffle-" + ProcessHandle.current().pid() + ".samples");
    }

    /** As the compilation trace names it. To ask a function that is not compiled might load its source. */
    void name(OptimizedCallTarget target) {
        SourceSection section = target.getRootNode().getSourceSection();
        String file = quoted(section == null ? "" : section.getSource().getName());
        String named = quoted(target.toString()) + "," + file + "," + (section == null ? 0 : section.getStartLine());
        synchronized (this) {
            if (numbers.putIfAbsent(target, functions) == null) {
                unwritten.append("[\"function\",").append(functions++).append(',').append(named).append("]\n");
            }
        }
    }

    synchronized void add(Object target, boolean optimized, long micros) {
        Integer number = numbers.get(target);
        if (number != null) {
            samples++;
            unwritten.append("[\"sample\",").append(number).append(',').append(System.currentTimeMillis());
            unwritten.append(',').append(micros).append(',').append(optimized).append("]\n");
        }
    }

    synchronized int count() {
        return samples;
    }

    synchronized void flush() {
        try {
            if (unwritten.length() > 0) {
                Files.writeString(path, unwritten, CREATE, APPEND);
            }
        } catch (IOException unwritable) {
            // The run is then not measured.
        }
        unwritten.setLength(0);
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            boolean plain = each >= ' ' && each <= '~' && each != '"' && each != '\\';
            json.append(plain ? String.valueOf(each) : "\\u" + Integer.toHexString(0x10000 + each).substring(1));
        }
        return json.append('"').toString();
    }
}
