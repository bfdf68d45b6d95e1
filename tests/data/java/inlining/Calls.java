public final class Calls {
    static int excluded(int i) {
        return i + 1;
    }

    static int depth(int i) {
        return i == 0 ? 0 : 1 + depth(i - 1);
    }

    static int through(int i) {
        return excluded(i) * 2;
    }

    static int calls(int i) {
        int total = through(i);
        total += depth(20 + (i & 1));
        return total + String.format("%d", i).length();
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 30_000; i++) {
            calls(i);
        }
    }
}
