import java.util.ArrayList;
import java.util.List;

/** Each part runs after the other. */
public class Till {
    record Span(int from, int to) {}

    static Object kept;
    static final List<Object> QUEUE = new ArrayList<>();

    static void receipt() { kept = new char[200]; }
    static void coin() { kept = new short[4]; }
    static void customer() {
        receipt();
        for (int i = 0; i < 300; i++) coin();
    }

    static void fields(String row) { kept = row.split(" *; *"); }

    static void basket(Object item) {
        List<Object> items = new ArrayList<>();
        items.add(item);
        kept = items;
    }

    static void queue(Object item) {
        if (QUEUE.size() == 50) QUEUE.clear();
        QUEUE.add(item);
    }

    static int width(int i) {
        Span span = new Span(i, i + 3);
        return span.to() - span.from();
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 20_000; i++) customer();
        for (int i = 0; i < 30_000; i++) fields("tea; 2 ;green");
        for (int i = 0; i < 200_000; i++) { basket("tea"); queue("tea"); }
        for (int i = 0; i < 200_000; i++) width(i);
    }
}
