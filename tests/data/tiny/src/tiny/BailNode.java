package tiny;

import com.oracle.truffle.api.CompilerAsserts;
import com.oracle.truffle.api.frame.VirtualFrame;

/** Makes the compiler give up. */
final class BailNode extends Expression {
    @Child private Expression operand;

    BailNode(Expression operand) {
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        CompilerAsserts.neverPartOfCompilation("bail is for the interpreter only");
        return value;
    }
}
