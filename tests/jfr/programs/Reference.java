import java.nio.file.Path;
import java.util.*;
import jdk.jfr.consumer.*;

/** Reference FILE: the JDK's own reading of a recording, with one line for each event type, thread, class and stack. */
public class Reference {
    static final Map<String, String> WEIGHTS = Map.of(
        "jdk.ObjectAllocationInNewTLAB", "tlabSize",
        "jdk.ObjectAllocationOutsideTLAB", "allocationSize",
        "jdk.ObjectAllocationSample", "weight",
        "jdk.ExecutionSample", "",
        "jdk.CPUTimeSample", "");

    record Key(String event, String thread, String type, String stack) {}

    /** An object that goes outside takes the part of the TLAB that would have held it. The next TLAB's event has the rest. */
    static final class Tlab {
        long room, taken;

        long weigh(RecordedEvent event) {
            long size = event.getLong("allocationSize");
            if (!event.hasField("tlabSize")) {
                long part = Math.max(room - taken - size, 0);
                taken += part;
                return size + part;
            }
            long weight = Math.max(event.getLong("tlabSize") - taken, size);
            room = event.getLong("tlabSize") - size;
            taken = 0;
            return weight;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Map<Key, long[]> sums = new HashMap<>();
        Map<RecordedStackTrace, String> texts = new IdentityHashMap<>();
        Map<Long, Tlab> tlabs = new HashMap<>();
        try (RecordingFile file = new RecordingFile(Path.of(arguments[0]))) {
            boolean hasAll = file.readEventTypes().stream().noneMatch(each -> each.getName().startsWith("profiler."));
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                String name = event.getEventType().getName(), weight = WEIGHTS.get(name);
                if (weight == null) continue;
                RecordedThread thread = event.getThread(event.hasField("sampledThread") ? "sampledThread" : "eventThread");
                RecordedClass type = weight.isEmpty() ? null : event.getClass("objectClass");
                String stack = event.getStackTrace() == null ? "" : texts.computeIfAbsent(event.getStackTrace(), Reference::text);
                Key key = new Key(name, thread == null ? "" : thread.getJavaName(), type == null ? "" : type.getName(), stack);
                long[] sum = sums.computeIfAbsent(key, each -> new long[2]);
                if (hasAll && name.endsWith("TLAB")) {
                    sum[0] += tlabs.computeIfAbsent(thread == null ? 0 : thread.getId(), each -> new Tlab()).weigh(event);
                } else {
                    sum[0] += weight.isEmpty() ? 1 : event.getLong(weight);
                }
                sum[1]++;
            }
        }
        var out = new java.io.PrintWriter(System.out, false, java.nio.charset.StandardCharsets.UTF_8);
        sums.forEach((key, sum) -> out.println(String.join("\t", key.event, key.thread, key.type, "" + sum[0], "" + sum[1], key.stack)));
        out.flush();
    }

    static String text(RecordedStackTrace stack) {
        StringJoiner text = new StringJoiner("\t");
        for (RecordedFrame frame : stack.getFrames()) {
            RecordedMethod method = frame.getMethod();
            text.add(String.join("|", method.getType().getName(), method.getName(), method.getDescriptor(),
                "" + frame.getBytecodeIndex(), "" + frame.getLineNumber(), frame.getType()));
        }
        return text.toString();
    }
}
