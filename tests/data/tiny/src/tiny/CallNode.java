package tiny;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.DirectCallNode;

/** A call that Truffle can inline. */
final class CallNode extends Expression {
    @Child private Expression operand;
    @Child private DirectCallNode call;

    CallNode(CallTarget target, Expression operand) {
        this.call = DirectCallNode.create(target);
        this.operand = operand;
    }

    @Override
    long execute(VirtualFrame frame) {
        long value = operand.execute(frame);
        return (long) call.call(value);
    }
}
