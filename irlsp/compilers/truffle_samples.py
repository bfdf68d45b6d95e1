"""The samples that our instrument takes of a Truffle language: whose compiled code was running."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from irlsp.compilers import ClassPath, NotADumpError
from irlsp.compilers.graal.names import plain_name
from irlsp.compilers.text_log import TextLog
from irlsp.formats.stream import read_chunks
from irlsp.grouping import grouped
from irlsp.ir.dump import Dump
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Event, EventKind, Run

_HEADER = b'["irlsp-samples"]'
_SLICES = 200

_Amount = Annotated[int, Meta(ge=0, le=2**48)]


class _Function(Struct, array_like=True, tag="function"):
    number: int
    name: str
    file: str
    line: _Amount


class _Sample(Struct, array_like=True, tag="sample", gc=False):
    number: int
    epoch_milliseconds: _Amount
    microseconds: _Amount
    optimized: bool


_DECODER = msgspec.json.Decoder(_Function | _Sample)


def open_dump(path: Path, classes: ClassPath) -> Dump:
    if not next(read_chunks(path), b"").startswith(_HEADER):
        raise NotADumpError("not the samples of irlsp's Truffle instrument")
    return Samples(path, re.compile("\n"))


class Samples(TextLog):
    def events(self, entries: Iterable[str]) -> Iterator[Event]:
        """One for each function and tier in each slice of the run."""
        functions: dict[int, _Function] = {}
        samples: list[_Sample] = []
        for entry in entries:
            try:
                record = _DECODER.decode(entry)
            except (msgspec.DecodeError, UnicodeError):
                continue  # the header, or a line that is still being written
            if isinstance(record, _Function):
                functions[record.number] = record
            elif record.number in functions:
                samples.append(record)
        run, step = Run(str(self.path.parent)), len(samples) // _SLICES + 1
        for start in range(0, len(samples), step):
            for same in grouped(samples[start : start + step], lambda each: (each.number, each.optimized)):
                first, function = same[0], functions[same[0].number]
                section = GuestFrame(function.file, "", function.line, 0, 0, whole_function=True)
                yield Event(
                    EventKind.RAN_OPTIMIZED if first.optimized else EventKind.RAN_SLOWLY,
                    run,
                    plain_name(function.name),
                    function=section if function.line else None,
                    time=first.epoch_milliseconds / 1e3,
                    samples=len(same),
                    seconds=sum(each.microseconds for each in same) / 1e6,
                )
