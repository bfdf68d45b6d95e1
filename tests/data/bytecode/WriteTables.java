package irlsp.instrument;

import com.oracle.truffle.api.RootCallTarget;
import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.nodes.RootNode;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.proxy.ProxyExecutable;

/** For a release that has no compiler on a stock JDK: writes the tables of all callers of `mark()`. */
public final class WriteTables {
    public static void main(String[] args) throws Exception {
        List<RootNode> roots = new ArrayList<>();
        try (Context context = Context.newBuilder("python").allowAllAccess(true).build()) {
            context.getBindings("python").putMember("mark", (ProxyExecutable) none ->
                    Truffle.getRuntime().iterateFrames(frame -> {
                        roots.add(((RootCallTarget) frame.getCallTarget()).getRootNode());
                        return null;
                    }));
            context.eval(Source.newBuilder("python", new File(args[0])).build());
            // Like a compiler's thread, this one has entered no context.
            Thread writer = new Thread(() -> roots.forEach(new Tables(Path.of("."))::write));
            writer.start();
            writer.join();
        }
    }
}
