package tiny;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.source.SourceSection;

abstract class Expression extends Node {
    SourceSection section;

    abstract long execute(VirtualFrame frame);

    @Override
    public SourceSection getSourceSection() {
        return section;
    }
}
