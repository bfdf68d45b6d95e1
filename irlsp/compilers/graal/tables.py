"""Tables from a bytecode index to its instruction and source range, as our Truffle instrument writes them."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from irlsp.compilers.graal.releases import INSTRUCTION_PREFIX
from irlsp.ir.frames import GuestFrame, Span

FOLDER = "tables"
INSTRUMENT = Path(__file__).parents[2] / "launch" / "irlsp-instrument.jar"

# A hand-written interpreter has `LOAD_FAST_D_BOX` and `bytecodeLoadFastDBox`. The Bytecode DSL has
# `load.local$Long` and `doLoadLocal$Long`, and for a language's own, `c.MakeTuple` and `handleMakeTuple_`.
_SPECIALIZED = re.compile(r"\$.*|(_(?:[BDILO]{1,3}|ADAPTIVE|UNBOX|BOX|BOXED|SEQ))+$")
_RETURNS = ("return", "returnvalue")


class Instruction(msgspec.Struct, frozen=True, array_like=True):
    index: int
    name: str
    span: Span
    offsets: tuple[int, int] | None = None
    """The same range, as a node's position has it."""

    @property
    def is_store(self) -> bool:
        return _plain(self.name).startswith("store")

    def is_run_by(self, handler: str) -> bool:
        kind = _plain(_SPECIALIZED.sub("", self.name))
        if self.name.isupper():  # there, nothing in a handler's name tells where its specialization starts
            return _plain(handler).startswith(kind)
        return _plain(handler.partition("$")[0]) == kind


class Table:
    """One function's instructions."""

    def __init__(self, instructions: Iterable[Instruction] = ()) -> None:
        self._in_order = sorted(instructions, key=lambda each: each.index)
        self._places = {each.index: at for at, each in enumerate(self._in_order)}
        self._last = {each.span: each for each in self._in_order}
        self._spans = {each.offsets: each.span for each in self._in_order}
        self._by_handler: dict[str, set[Span]] = {}

    def __len__(self) -> int:
        return len(self._in_order)

    def at(self, index: int) -> Instruction | None:
        return self._in_order[self._places[index]] if index in self._places else None

    def span(self, section: GuestFrame | None) -> Span | None:
        return self._spans.get((section.start, section.end)) if section else None

    def last(self, span: Span | None) -> Instruction | None:
        """The instruction that ends an expression, and so gives its value."""
        return self._last.get(span) if span else None

    def spans(self, handler: str) -> set[Span]:
        """The expressions of this handler's instructions."""
        if handler not in self._by_handler:
            self._by_handler[handler] = {each.span for each in self._in_order if each.is_run_by(handler)}
        return self._by_handler[handler]

    def only(self, handler: str) -> Span | None:
        spans = self.spans(handler)
        return min(spans) if len(spans) == 1 else None

    def stored_value(self, user: Instruction) -> Instruction | None:
        """Where a store has only its target's range, the value is what runs just before that target."""
        first = self._places[user.index] - len(self._inside(user))
        before = self._in_order[first - 1] if first and user.is_store else None
        follows = before and _start(before.span) >= _end(user.span)
        return before if before and follows and not before.is_store else None

    def returns(self) -> list[Instruction]:
        return [each for each in self._in_order if _plain(each.name.partition("$")[0]) in _RETURNS]

    def operand(self, users: Sequence[Instruction], handler: str) -> Span | None:
        """The one operand of these instructions that this handler makes."""
        alike = [each for user in users for each in self._operands(user) if each.is_run_by(handler)]
        return _single(alike) or _single(each for each in alike if _plain(each.name) == _plain(handler))

    def whole(self, user: Instruction) -> Span:
        """Its range, which for a store goes from the target to the end of the value."""
        return Span(*_start(user.span), *_end((self.stored_value(user) or user).span))

    def _operands(self, user: Instruction) -> list[Instruction]:
        """Not their operands in turn, which run just before them and lie inside them."""
        operands = [value] if (value := self.stored_value(user)) else []
        outer = None
        for each in reversed(self._inside(user)):
            if outer is None or each.span == outer or not is_within(each.span, outer):
                operands.append(each)
                outer = None if each.span == user.span else each.span
        return [each for each in operands if not each.is_store]

    def _inside(self, user: Instruction) -> Sequence[Instruction]:
        end = start = self._places[user.index]
        while start and is_within(self._in_order[start - 1].span, user.span):
            start -= 1
        return self._in_order[start:end]


class Tables:
    """Those beside one dump. Each was written before the graphs that need it."""

    def __init__(self, dumps: Path | None = None) -> None:
        self._folder = dumps and dumps / FOLDER
        self._known: dict[GuestFrame, Table] = {}

    @property
    def were_written(self) -> bool:
        return self._folder is not None and self._folder.is_dir()

    def of(self, function: GuestFrame) -> Table:
        if function not in self._known:
            uri = zlib.crc32(function.uri.encode(errors="replace"))
            name = f"{uri}-{function.start}-{function.end}.jsonl"
            self._known[function] = Table(read_table(self._folder / name) if self._folder else ())
        return self._known[function]


def read_table(file: Path) -> list[Instruction]:
    """Empty where the file is missing or damaged."""
    try:
        lines = file.read_bytes().split(b"\n")[:-1]  # the last may be half written
        first, *others = (msgspec.json.decode(line, type=list[Instruction]) for line in lines)
    except (OSError, ValueError, msgspec.DecodeError):
        return []
    # Further lines are the same code specialized otherwise, or other code that has the same section.
    agreed = set.intersection(*({(each.index, each.span) for each in rows} for rows in (first, *others)))
    return [each for each in first if (each.index, each.span) in agreed and min(astuple(each.span)) > 0]


def is_within(inner: Span, outer: Span) -> bool:
    return _start(outer) <= _start(inner) and _end(inner) <= _end(outer)


def _start(span: Span) -> tuple[int, int]:
    return span.line, span.column


def _end(span: Span) -> tuple[int, int]:
    return span.end_line, span.end_column


def _single(instructions: Iterable[Instruction]) -> Span | None:
    spans = {each.span for each in instructions}
    return spans.pop() if len(spans) == 1 else None


@cache
def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", INSTRUCTION_PREFIX.sub("", name).lower())
