package tiny;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;

/** Leaves compiled code on a path that is not rare, and never learns. */
final class LeaveNode extends Expression {
    @Child private Expression operand;

    LeaveNode(Expression operand) {
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        if (value % 50 == 0) {
            CompilerDirectives.transferToInterpreter();
            return 0;
        }
        return value;
    }
}
