public class Main {
    static Object last;

    static void work(int n) { // irlsp: expect at most 24 bytes per call -- the array
        last = new int[] {n, n}; // irlsp: ignore boxing, lock
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100_000; i++) work(i);
    }
}
