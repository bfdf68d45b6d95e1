"""GraalPy's function names, and the disassembly in the ASTs of its older interpreter."""

import re
from collections.abc import Sequence

from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.tables import Instruction, Table
from irlsp.ir.frames import GuestFrame, Span

_NAME = re.compile(
    r"<bytecode (.+?)(?: at [0-9a-f]+| \(generator resume bci=\d+\))>|<generator function root (.+)>"
)
_INSTRUCTION = re.compile(
    r"^ *(\d{1,9}):(\d{1,9}) +- +(\d{1,9}):(\d{1,9}) +(?:>> +)?(\d{1,9}) ([A-Z_]+)(.*)", re.MULTILINE
)
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def function_name(name: str) -> str | None:
    match = _NAME.match(name)
    return match[1] or match[2] if match else None


def listed_table(function: GuestFrame, roots: Sequence[Root]) -> Table:
    """For dumps that were made without our instrument."""
    listings = {
        listing
        for root in roots
        if root.source
        and (root.source.section.start, root.source.section.end) == (function.start, function.end)
        and isinstance(listing := root.field("co"), str)
    }
    # An AST need not name its file, so like offsets in two files leave both without a table.
    return Table(_parse(listings.pop()) if len(listings) == 1 else ())


def _parse(listing: str) -> list[Instruction]:
    own = listing.split("\nDisassembly of ")[0]  # nested functions follow
    code = []
    joined, shifted = None, False
    for line, column, end_line, end_column, index, opcode, operand in _INSTRUCTION.findall(own):
        span = Span(int(line), int(column) + 1, int(end_line), int(end_column) + 1)
        # An f-string is a call of `join`. Its parts' columns count UTF-16 units, so an emoji shifts them.
        if opcode == "LOAD_METHOD" and "(join)" in operand and joined is None:
            joined = span
        elif opcode == "CALL_METHOD" and span == joined:
            joined, shifted = None, False
        elif joined and _TWO_UNITS.search(operand):
            shifted = True
        code.append(Instruction(int(index), opcode, joined if joined and shifted else span))
    return code
