import java.io.File;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/** Calls guest functions from Java, so that they are compiled only as part of `Value.execute`. */
public final class Handlers {
    public static void main(String[] args) throws Exception {
        try (Context context = Context.create("js")) {
            context.eval(Source.newBuilder("js", new File("handlers.js")).build());
            Value globals = context.getBindings("js");
            globals.getMember("once").execute(1);
            Value masks = globals.getMember("masks");
            Value keeps = globals.getMember("keeps");
            for (int i = 0; i < 20_000; i++) {
                masks.execute(i);
                keeps.execute(i);
            }
        }
    }
}
