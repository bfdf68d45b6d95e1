package tiny;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads `(def NAME EXPRESSION)`s. With -Dtiny.sections=false no node gets a source section. */
final class Parser {
    private static final boolean SECTIONS = !"false".equals(System.getProperty("tiny.sections"));
    private static final Pattern TOKEN = Pattern.compile(";.*|[()]|[^\\s()]+");

    private final Map<String, CallTarget> functions = new LinkedHashMap<>();
    private final Source source;
    private final List<MatchResult> tokens;
    private int at;

    Parser(Source source) {
        this.source = source;
        this.tokens = TOKEN.matcher(source.getCharacters()).results().filter(t -> !t.group().startsWith(";")).toList();
    }

    Collection<CallTarget> functions(TinyLanguage language) {
        while (at < tokens.size()) {
            int first = at;
            expect("(");
            expect("def");
            String name = next();
            Expression body = expression();
            expect(")");
            functions.put(name, new Function(language, name, body, sectionFrom(first)).getCallTarget());
        }
        return functions.values();
    }

    private Expression expression() {
        int first = at;
        String token = next();
        Expression expression = switch (token) {
            case "(" -> form();
            case "n" -> new Arithmetic.Parameter();
            default -> new Arithmetic.Literal(Long.parseLong(token));
        };
        expression.section = sectionFrom(first);
        return expression;
    }

    private Expression form() {
        String name = next();
        Expression form = switch (name) {
            case "add" -> new Arithmetic.Add(expression(), expression());
            case "remember" -> new RememberNode(expression());
            case "call" -> new CallNode(functions.get(next()), expression());
            case "apply" -> new ApplyNode(functions.get(next()), expression());
            case "capture" -> new CaptureNode(expression());
            case "flip" -> new FlipNode(expression());
            case "bail" -> new BailNode(expression());
            case "halve" -> new HalveNode(expression());
            case "leave" -> new LeaveNode(expression());
            default -> throw new IllegalArgumentException("unknown form " + name);
        };
        expect(")");
        return form;
    }

    private SourceSection sectionFrom(int first) {
        int start = tokens.get(first).start();
        return SECTIONS ? source.createSection(start, tokens.get(at - 1).end() - start) : null;
    }

    private String next() {
        return tokens.get(at++).group();
    }

    private void expect(String token) {
        if (!next().equals(token)) {
            throw new IllegalArgumentException("expected " + token);
        }
    }
}
