package tiny;

import java.io.File;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;

public final class Main {
    public static void main(String[] args) throws Exception {
        try (Context context = Context.create("tiny")) {
            System.out.println(context.eval(Source.newBuilder("tiny", new File(args[0])).build()) + " functions ran");
        }
    }
}
