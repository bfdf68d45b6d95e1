public class Main {
    static Object last;

    static void work(int n) {
        last = new int[] {n, n};
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100_000; i++) work(i);
    }
}
