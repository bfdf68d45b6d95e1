import java.nio.file.Path;
import java.util.*;
import jdk.jfr.consumer.*;

/** The least that a user of the JDK's reader does: adds up each stack's weight, and visits its frames once. */
public class ReadRecording {
    public static void main(String[] arguments) throws Exception {
        Map<RecordedStackTrace, long[]> weights = new WeakHashMap<>();
        long checksum = 0;
        try (RecordingFile file = new RecordingFile(Path.of(arguments[0]))) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                long weight = switch (event.getEventType().getName()) {
                    case "jdk.ObjectAllocationInNewTLAB" -> event.getLong("tlabSize");
                    case "jdk.ObjectAllocationOutsideTLAB" -> event.getLong("allocationSize");
                    case "jdk.ExecutionSample" -> 1;
                    default -> 0;
                };
                RecordedStackTrace stack = weight == 0 ? null : event.getStackTrace();
                if (stack == null) continue;
                long[] sum = weights.computeIfAbsent(stack, each -> new long[1]);
                if (sum[0] == 0) {
                    for (RecordedFrame frame : stack.getFrames()) {
                        checksum += frame.getMethod().getName().length() + frame.getBytecodeIndex() + frame.getLineNumber();
                    }
                }
                sum[0] += weight;
            }
        }
        System.out.println(checksum);
    }
}
