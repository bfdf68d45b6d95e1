"""Builds recordings by hand."""

from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.samples import FrameType, Profile, Sample, Stack
from irlsp.ir.sites import Run
from tests.findings.check import FILES, JAVA

STARTED = 1e9
"""Long after the times that `compiled` gives by default."""
LENGTH = 8
WEIGHT = 1000
WHOLE_RUN = range(LENGTH)

MAKERS = 30
_MAKE = "".join(f"    Object make{n}() {{ return new Item({n}); }}\n" for n in range(MAKERS))
_OTHERS = """\
    Object both() { return pair(new Item(1), new int[2]); }
    void twice(java.util.List<Object> list) {
        list.add(first);
        list.add(second);
    }
    Object words(String text) { return text.split(", +"); }
    int price(Item item) { return item.price(); }
"""
SMALL = FILES | {"src/app/Shop.java": f"package app;\nclass Shop {{\n{_MAKE}{_OTHERS}}}\n"}
LARGE = {name: text + "\n" * 1000 if name.endswith(".java") else text for name, text in SMALL.items()}
assert JAVA in LARGE["src/app/Cart.java"]


def shop(name, text=None, bci=0):
    """The frame on the line that has `text`, or else the method's name."""
    source = SMALL["src/app/Shop.java"]
    line = source.count("\n", 0, source.index(text or f" {name}(")) + 1
    return HostFrame(Method("app.Shop", name, ""), bci, "Shop.java", line)


def inlined(frame):
    return frame, FrameType.INLINED


def interpreted(frame):
    return frame, FrameType.INTERPRETED


def made(subject, count, *frames, during=WHOLE_RUN, size=16):
    """`count` samples in each second of `during`, with the innermost frame first."""
    return subject, count, frames, during, size


def ran(count, *frames, during=WHOLE_RUN):
    return made("", count, *frames, during=during, size=None)


def recording(*groups, limit="", **fields):
    frames, stacks, samples = {}, {}, []
    for subject, count, chain, during, size in groups:
        typed = [each if isinstance(each, tuple) else (each, FrameType.COMPILED) for each in chain]
        stack = Stack.of([frames.setdefault(frame, len(frames)) for frame, _ in typed], [t for _, t in typed])
        index, weight = stacks.setdefault(stack, len(stacks)), count * (WEIGHT if subject else 1)
        samples += [Sample(index, subject, time, weight, count, size) for time in during]
    samples.sort(key=lambda each: each.time)
    causes = {frames[frame]: cause for frame, cause in fields.pop("causes", {}).items()}
    return Profile(
        Run("run", limit=limit),
        **{"vm_started": STARTED, "started": STARTED, "ended": STARTED + LENGTH} | fields,
        frames=tuple(frames),
        stacks=tuple(stacks),
        allocations=tuple(each for each in samples if each.subject),
        executions=tuple(each for each in samples if not each.subject),
        causes=causes,
    )
