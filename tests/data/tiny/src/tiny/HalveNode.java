package tiny;

import com.oracle.truffle.api.frame.VirtualFrame;

/** Counts halvings by recursion, with no boundary, so partial evaluation never ends. */
final class HalveNode extends Expression {
    @Child private Expression operand;

    HalveNode(Expression operand) {
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        return halvings(operand.execute(frame));
    }

    private static long halvings(long value) {
        return value == 0 ? 0 : 1 + halvings(value / 2);
    }
}
