package tiny;

import com.oracle.truffle.api.frame.VirtualFrame;

/** Keeps its operand in a field of type Object, which boxes it. */
final class RememberNode extends Expression {
    @Child private Expression operand;
    private Object remembered;

    RememberNode(Expression operand) {
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        remembered = value;
        return value;
    }
}
