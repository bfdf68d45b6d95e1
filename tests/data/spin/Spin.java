/** Allocates until the given milliseconds have passed, then halts if there is a second argument. */
public class Spin {
    static Object small, large;

    static void turn() {
        small = new long[1];
        large = new long[3];
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("spinning");
        String awaited = System.getProperty("spin.until");
        for (int i = 0; awaited != null && i < 1200 && !hasThread(awaited); i++) Thread.sleep(50);
        long end = System.currentTimeMillis() + Long.parseLong(arguments[0]);
        do {
            for (int i = 0; i < 100_000; i++) turn();
            Thread.sleep(20);
        } while (System.currentTimeMillis() < end);
        if (arguments.length > 1) Runtime.getRuntime().halt(0);
    }

    static boolean hasThread(String name) {
        return Thread.getAllStackTraces().keySet().stream().anyMatch(each -> each.getName().equals(name));
    }
}
