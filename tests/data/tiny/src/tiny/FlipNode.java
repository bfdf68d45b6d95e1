package tiny;

import com.oracle.truffle.api.Assumption;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;

/** Breaks its own assumption now and then, so that its function is compiled again and again. */
final class FlipNode extends Expression {
    @Child private Expression operand;
    @CompilationFinal private Assumption steady = Assumption.create("tiny mode is steady");

    FlipNode(Expression operand) {
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        if (value % 2500 == 2499) {
            flip();
        }
        return steady.isValid() ? value : 0;
    }

    @TruffleBoundary
    private void flip() {
        Assumption broken = steady;
        steady = Assumption.create(broken.getName());
        broken.invalidate("the mode flipped");
    }
}
