import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.time.Instant;
import java.util.*;
import jdk.jfr.Recording;
import jdk.jfr.consumer.*;

/** Writes and reads JSON. Given a file for the recording, it prints JFR's samples from its second half. */
public class JacksonLoad {
    public static class Item {
        public long id;
        public String name;
        public double price;
        public List<String> tags;
        public Map<String, Integer> stock;
    }

    public static class Order {
        public long id = 123456;
        public String customer = "Ada Lovelace";
        public boolean paid;
        public List<Item> items = new ArrayList<>();
    }

    static final int ROUNDS = 250_000;
    static final ObjectMapper MAPPER = new ObjectMapper();
    static final Random RANDOM = new Random(1);
    static Object sink;

    static void round(Order order) throws Exception {
        byte[] json = MAPPER.writeValueAsBytes(order);
        sink = MAPPER.readValue(json, Order.class);
        sink = MAPPER.readTree(json);
    }

    static void rounds() throws Exception {
        Order order = new Order();
        for (int i = 0; i < 5; i++) {
            Item item = new Item();
            item.id = 1000 + i;
            item.name = "item" + i;
            item.price = i * 1.25;
            item.tags = List.of("a", "bb");
            item.stock = Map.of("north", 500 + i, "south", 3);
            order.items.add(item);
        }
        for (int i = 0; i < ROUNDS; i++) {
            round(order);
            // Without this, every buffer would run out at the same few allocations.
            sink = new byte[RANDOM.nextInt(4096)];
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            rounds();
            return;
        }
        Path file = Path.of(args[0]);
        Instant warm;
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ObjectAllocationInNewTLAB").withStackTrace();
            recording.start();
            rounds();
            warm = Instant.now();
            rounds();
            recording.stop();
            recording.dump(file);
        }
        Map<String, Integer> samples = new TreeMap<>();
        try (RecordingFile events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                RecordedEvent event = events.readEvent();
                if (event.getStartTime().isBefore(warm) || event.getStackTrace() == null) continue;
                StringJoiner frames = new StringJoiner(" ");
                for (RecordedFrame frame : event.getStackTrace().getFrames()) {
                    frames.add(frame.getMethod().getType().getName() + ":" + frame.getLineNumber());
                }
                samples.merge(frames.toString(), 1, Integer::sum);
            }
        }
        samples.forEach((frames, count) -> System.out.println(count + " " + frames));
    }
}
