package tiny;

import com.oracle.truffle.api.frame.FrameDescriptor;
import com.oracle.truffle.api.frame.FrameSlotKind;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;

final class Function extends RootNode {
    static final int PARAMETER = 0;

    private final String name;
    private final SourceSection section;
    @Child private Expression body;

    Function(TinyLanguage language, String name, Expression body, SourceSection section) {
        super(language, oneSlot());
        this.name = name;
        this.body = body;
        this.section = section;
    }

    private static FrameDescriptor oneSlot() {
        FrameDescriptor.Builder slots = FrameDescriptor.newBuilder();
        slots.addSlot(FrameSlotKind.Long, "n", null);
        return slots.build();
    }

    @Override
    public Object execute(VirtualFrame frame) {
        frame.setLong(PARAMETER, (long) frame.getArguments()[0]);
        return body.execute(frame);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public String toString() {
        return name;
    }

    @Override
    public SourceSection getSourceSection() {
        return section;
    }
}
