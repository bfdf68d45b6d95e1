/** Mixed LENGTH: half of its bytes are byte arrays of that length, and half are small objects, in random order. */
public class Mixed {
    static Object sink;

    public static void main(String[] arguments) {
        int length = Integer.parseInt(arguments[0]), smallOnes = (length + 16) / 32;
        java.util.Random random = new java.util.Random(1);
        for (int i = 0; i < 8_000_000; i++) {
            if (random.nextInt(smallOnes + 1) == 0) {
                sink = new byte[length];
            } else {
                sink = new long[2];
            }
        }
    }
}
