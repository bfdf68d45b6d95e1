package tiny;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.provider.TruffleLanguageProvider;
import java.util.Collection;
import java.util.List;

/** Running a program calls each of its functions often enough for the last tier. */
public final class TinyLanguage extends TruffleLanguage<Object> {
    private static final long CALLS = 30_000;

    @Override
    protected Object createContext(Env env) {
        return env;
    }

    @Override
    protected CallTarget parse(ParsingRequest request) {
        Collection<CallTarget> functions = new Parser(request.getSource()).functions(this);
        return new RootNode(this) {
            @Override
            public Object execute(VirtualFrame frame) {
                for (CallTarget function : functions) {
                    for (long n = 0; n < CALLS; n++) {
                        function.call(n);
                    }
                }
                return functions.size();
            }
        }.getCallTarget();
    }

    /** What Truffle's annotation processor would generate. */
    @Registration(id = "tiny", name = "Tiny")
    public static final class Provider extends TruffleLanguageProvider {
        @Override
        protected String getLanguageClassName() {
            return TinyLanguage.class.getName();
        }

        @Override
        protected Object create() {
            return new TinyLanguage();
        }

        @Override
        protected Collection<String> getServicesClassNames() {
            return List.of();
        }

        @Override
        protected List<?> createFileTypeDetectors() {
            return List.of();
        }
    }
}
