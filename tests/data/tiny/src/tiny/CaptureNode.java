package tiny;

import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.frame.VirtualFrame;

/** Keeps the frame, as a closure would. */
final class CaptureNode extends Expression {
    @Child private Expression operand;
    private MaterializedFrame captured;

    CaptureNode(Expression operand) {
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        captured = frame.materialize();
        return value;
    }
}
