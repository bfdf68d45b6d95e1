"""What the machine code has. An allocation or a lock that survived keeps a call for its slow path."""

import re
from collections.abc import Iterable, Sequence
from enum import Flag, auto

from irlsp.formats.hotspot_log.code import CodeCall, Place


class Kept(Flag):
    NOTHING = 0
    INSTANCE = auto()
    ARRAY = auto()
    LOCK = auto()
    DIRECT_CALL = auto()
    INDIRECT_CALL = auto()
    OBJECT = INSTANCE | ARRAY


_CALLS = {
    "virtual_call": Kept.INDIRECT_CALL,
    "optimized virtual_call": Kept.DIRECT_CALL,
    "static_call": Kept.DIRECT_CALL,
}
# Up to JDK 23 a routine is named as `_new_instance_Java`, and later as `C2 Runtime new_instance`.
_ROUTINES = {
    "new_instance": Kept.INSTANCE,
    "new_array": Kept.ARRAY,
    "multianewarray": Kept.ARRAY,
    "monitor_locking": Kept.LOCK,
}
_BYTECODES = {
    "new": Kept.INSTANCE,
    "newarray": Kept.ARRAY,
    "anewarray": Kept.ARRAY,
    "multianewarray": Kept.ARRAY,
    "monitorenter": Kept.LOCK,
}
_TRAP = re.compile("uncommon_?trap", re.IGNORECASE)

Survivor = tuple[Kept, Sequence[Place]]
"""With its chain, innermost first."""


def survivors(calls: Iterable[CodeCall]) -> list[Survivor]:
    return [(kept, call.chain) for call in calls if (kept := _kept(call))]


def _kept(call: CodeCall) -> Kept:
    if call.relocation in _CALLS:
        return _CALLS[call.relocation]
    if _TRAP.search(call.target):
        return Kept.NOTHING
    # A routine that a later release renames must not make its method look clean.
    by_bytecode = _BYTECODES.get(call.bytecode, Kept.NOTHING)
    return next((kept for name, kept in _ROUTINES.items() if name in call.target), by_bytecode)
