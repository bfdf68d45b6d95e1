"""A site while it is being worked out."""

from msgspec import Struct
from msgspec.structs import replace

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.weights import ONCE, Weight
from irlsp.ir.sites import Cause, Kind

METHOD_ENTRY = -1
"""The bytecode index at which a synchronized method locks."""


class Draft(Struct, gc=False):
    kind: Kind
    activation: Activation
    bci: int
    subject: str
    share: Weight = ONCE
    """Of the executions of its instruction."""
    size: int | None = None
    cause: Cause | None = None
    receivers: tuple[tuple[str, float], ...] = ()
    notes: tuple[str, ...] = ()
    doubt: str = ""
    """Why it may never happen, where that is known as the work is found."""
    callee: Activation | None = None
    """What an inlined call became."""
    builder: int | None = None
    """For a String that replaces a builder, the index of that. Its `size` lacks its characters."""

    @property
    def weight(self) -> Weight:
        """On demand: most calls are inlined within the JDK, and nothing needs theirs."""
        at_entry = self.bci == METHOD_ENTRY
        return (self.activation.entered if at_entry else self.activation.weight(self.bci)).times(self.share)

    def moved_to(self, activation: Activation, bci: int, cause: Cause | None) -> "Draft":
        """The same work, as part of a call that it is inlined under."""
        own, call = self.weight, activation.weight(bci)
        share = Weight(own.frequency / (call.frequency or 1), own.estimated, own.loop_depth - call.loop_depth)
        return replace(self, activation=activation, bci=bci, share=share, cause=cause)
