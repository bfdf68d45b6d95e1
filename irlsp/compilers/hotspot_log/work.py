"""A site while it is being worked out."""

from dataclasses import dataclass

from irlsp.compilers.hotspot_log.activation import Activation
from irlsp.compilers.hotspot_log.weights import Weight
from irlsp.ir.sites import Cause, Kind


@dataclass(slots=True)
class Work:
    kind: Kind
    activation: Activation
    bci: int
    subject: str
    weight: Weight
    size: int | None = None
    cause: Cause | None = None
    receivers: tuple[tuple[str, float], ...] = ()
    notes: tuple[str, ...] = ()
    doubt: str = ""
    """Why it may not happen after all, as a sentence."""
    callee: Activation | None = None
    """What an inlined call became."""
