package tiny;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.IndirectCallNode;

/** A call with no inline cache. */
final class ApplyNode extends Expression {
    @Child private Expression operand;
    @Child private IndirectCallNode call = IndirectCallNode.create();
    private CallTarget target;

    ApplyNode(CallTarget target, Expression operand) {
        this.target = target;
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        return (long) call.call(target, value);
    }
}
