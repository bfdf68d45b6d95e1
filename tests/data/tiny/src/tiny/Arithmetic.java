package tiny;

import com.oracle.truffle.api.frame.VirtualFrame;

/** The nodes that compile to nothing but arithmetic. */
final class Arithmetic {
    static final class Literal extends Expression {
        private final long value;

        Literal(long value) {
            this.value = value;
        }

        @Override
        long execute(VirtualFrame frame) {
            return value;
        }
    }

    static final class Parameter extends Expression {
        @Override
        long execute(VirtualFrame frame) {
            return frame.getLong(Function.PARAMETER);
        }
    }

    static final class Add extends Expression {
        @Child private Expression left;
        @Child private Expression right;

        Add(Expression left, Expression right) {
            this.left = left;
            this.right = right;
        }

        @Override
        long execute(VirtualFrame frame) {
            return left.execute(frame) + right.execute(frame);
        }
    }
}
