package idioms;

import java.util.ArrayList;
import java.util.List;

/** What the idioms' programs may use without declaring it. None of it is a constant to the compiler. */
public class Examples {
    public static String[] WORDS = {"alpha", "beta", "Gamma", "delta"};
    public static String[] LINES = {"alpha,12,one two", "beta,345,three", "Gamma,6789,four five six", "delta,10,x"};
    public static List<String> NAMES = new ArrayList<>(List.of(WORDS));

    static Object kept;

    public static <T> T keep(T value) {
        kept = value;
        return value;
    }
}
