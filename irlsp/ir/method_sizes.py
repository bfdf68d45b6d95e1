"""The size of a method, and the limits that a JVM sets on it."""

from msgspec import Struct

HUGE_METHOD = 8000
"""Bytes of bytecode. HotSpot compiles no larger method, and only a debug build can change the number."""


class Limits(Struct, frozen=True, array_like=True, gc=False):
    """Each is the largest size that passes. It is None where it is not known, or there is none."""

    seldom_inlined: int | None = None
    """-XX:MaxInlineSize, in bytes of bytecode like the next two."""
    inlined: int | None = None
    """-XX:FreqInlineSize."""
    compiled: int | None = None
    machine_code: int | None = None
    """-XX:InlineSmallCode, which is for a callee that has been compiled by itself."""


class Size(Struct, frozen=True, array_like=True, gc=False):
    bytecode: int
    limits: Limits = Limits()
    machine_code: int | None = None
    """Of its own last-tier compilation. A little of that does not count against the limit."""

    @property
    def is_huge(self) -> bool:
        return self.limits.compiled is not None and self.bytecode > self.limits.compiled
