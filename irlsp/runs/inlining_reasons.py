"""Gives the calls in Graal's graphs the reasons that its inlining log has for them."""

import os
from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from irlsp.compilers.wrappers import without_wrappers
from irlsp.ir.frames import Position
from irlsp.ir.hidden_classes import lasting_name
from irlsp.ir.sites import Cause, Compilation, Compiler, EventKind, Kind, Refusal, Site, Summary, Why


def with_inlining_reasons(summaries: Sequence[Summary]) -> Sequence[Summary]:
    """The log's events are used up."""
    reasons: dict[tuple[str, str], dict[Hashable, str]] = {}
    for summary in summaries:
        for event in summary.events:
            if event.kind is EventKind.NOT_INLINED:
                of_vm = reasons.setdefault((event.run.id, event.run.process), {})
                of_vm[_call(event.position)] = event.reason
    if not reasons:
        return summaries

    def explained(compilation: Compilation, folder: str) -> Compilation:
        # A log that the user named need not say whose it is.
        of_vm = reasons.get((folder, compilation.run.process)) or reasons.get((folder, ""))
        if not of_vm or compilation.compiler is not Compiler.GRAAL:
            return compilation
        return replace(compilation, sites=tuple(_explained(site, of_vm) for site in compilation.sites))

    return [
        replace(
            summary,
            compilations=tuple(
                explained(each, os.path.dirname(summary.path))  # noqa: PTH120 (a Path for each is slow)
                for each in summary.compilations
            ),
            events=tuple(each for each in summary.events if each.kind is not EventKind.NOT_INLINED),
        )
        for summary in summaries
    ]


def _explained(site: Site, reasons: dict[Hashable, str]) -> Site:
    reason = reasons.get(_call(site.position)) if site.kind is Kind.DIRECT_CALL else None
    if not reason:
        return site
    return replace(site, cause=Cause(Why.INLINING_REFUSED, reason, refusal=Refusal(site.subject, reason)))


def _call(position: Position) -> Hashable:
    """The log has no descriptors, so lines tell overloads apart. It spells hidden classes in its own way."""
    return tuple(
        (lasting_name(frame.method.holder), frame.method.name, frame.bci, frame.line)
        for frame in without_wrappers(position.host) or position.host
    )
