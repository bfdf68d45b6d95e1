import java.io.File;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;

/** Runs a JavaScript file on GraalJS, as any Java program that embeds it would. */
public final class RunJs {
    public static void main(String[] args) throws Exception {
        try (Context context = Context.create("js")) {
            context.eval(Source.newBuilder("js", new File(args[0])).build());
        }
    }
}
