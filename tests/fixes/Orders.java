package shop;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Objects;

/** Each `test` method has a warning that a quick fix removes. */
public class Orders {
    enum Size {
        SMALL, MEDIUM, LARGE;

        static Size testOwnValues(int i) {
            return values()[i % 3];
        }
    }

    /** Its constructor calls a method that gets a field. */
    enum Unit {
        METRE("1, m"), GRAM("1, g");

        final int parts;

        Unit(String text) {
            parts = testEarly(text);
        }

        static int testEarly(String text) {
            return text.split(", *").length;
        }
    }

    record Key(String name, int count, long total, double weight) {
        int testHash() {
            return Objects.hash(name, count, total, weight);
        }
    }

    static final String[] CODES = {"ab-12", "x, y", "né-7", ""};
    static Object sink;

    static boolean testCode(String code) {
        return code.matches("[a-z]+-\\d+");
    }

    static String testPlain(String code) {
        return code.replaceAll("::", "/");
    }

    static int testValues(int i) {
        Size[] sizes = Size.values();
        return sizes[i % sizes.length].name().length();
    }

    static int testRate() {
        BigDecimal rate = new BigDecimal("1.19");
        sink = rate;
        return rate.scale();
    }

    static Object testFormat() {
        return DateTimeFormatter.ofPattern("dd.MM");
    }

    public static void main(String[] arguments) {
        long sum = Unit.METRE.parts;
        for (int i = 0; i < 20_000; i++) {
            String code = CODES[i & 3];
            sum = 31 * sum + Size.testOwnValues(i).ordinal() + testValues(i) + Unit.testEarly(code) + testRate();
            sum += new Key(i % 5 == 0 ? null : code, -1000 * i, -7777L * i, i / 3.0).testHash();
            sum += testPlain(code).hashCode() + (testCode(code) ? 1 : 0);
            sink = testFormat();
        }
        System.out.println("SUM " + sum + LocalDate.EPOCH.format((DateTimeFormatter) sink));
    }
}
