import java.io.File;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;

/** Runs a file of the named language, as any Java program that embeds it would. */
public final class Embed {
    public static void main(String[] args) throws Exception {
        try (Context context = Context.newBuilder(args[0]).allowAllAccess(true).build()) {
            context.eval(Source.newBuilder(args[0], new File(args[1])).build());
        }
    }
}
