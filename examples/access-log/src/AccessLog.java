import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums up a web server's log: the bytes sent for each page, and a line for each error. */
public class AccessLog {
    record Request(String page, int status, long bytes) {}

    private final Map<String, Long> sent = new HashMap<>();
    private final List<String> errors = new ArrayList<>();

    static Request parse(String line) {
        String[] words = line.split("\\s+");
        return new Request(words[2], Integer.parseInt(words[3]), Long.parseLong(words[4]));
    }

    void add(Request request) {
        sent.merge(request.page(), request.bytes(), Long::sum);
        if (request.status() >= 400) {
            errors.add(String.format("%3d %s", request.status(), request.page()));
        }
    }

    public static void main(String[] arguments) {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            int status = i % 5 == 0 ? 404 : 200;
            lines.add("10.0.0." + i % 250 + " GET /page/" + i % 37 + " " + status + " " + (500 + i * 7));
        }
        int errors = 0;
        for (int round = 0; round < 1000; round++) {
            AccessLog log = new AccessLog();
            for (String line : lines) {
                log.add(parse(line));
            }
            errors += log.errors.size();
        }
        System.out.println(errors + " errors");
    }
}
