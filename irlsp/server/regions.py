"""Which compilations hold the code of each stretch of a file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from irlsp.findings.model import Compiled, Finding, Function
from irlsp.ir.frames import Span
from irlsp.server.positions import breadth
from irlsp.sources.workspace import Sources


class Region(NamedTuple):
    span: Span
    compiled: Compiled


def find_regions(
    file: Path, functions: Sequence[Function], findings: Sequence[Finding], sources: Sources
) -> list[Region]:
    """Innermost first; and for one function, its own compilation before those that inlined it."""
    speaking = [function.speaking[0] for function in functions]
    frames = [(compiled.compilation.function, compiled) for compiled in speaking]
    frames += [(frame, compiled) for compiled in speaking for frame in compiled.compilation.inlined]
    regions = [
        Region(span, compiled)
        for frame, compiled in frames
        if frame
        and sources.origin(frame, compiled.compilation).file == file
        and (span := sources.function_extent(frame, compiled.compilation))
    ]
    return [*sorted(regions, key=lambda region: breadth(region.span)), *_around(findings)]


def _around(findings: Sequence[Finding]) -> Iterator[Region]:
    """An interpreter's methods are in no compilation's list of functions, but its findings name one."""
    for finding in findings:
        if finding.evidence and (span := finding.place.span):
            yield Region(span, finding.evidence[0].compiled)
