"""Findings and failed expectations as diagnostics, for every file, open or not."""

import asyncio
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lsprotocol import types

import irlsp
from irlsp.findings.expectations import Status, Verdict
from irlsp.findings.model import Finding, Related
from irlsp.server.core import Server
from irlsp.server.markup import one_line
from irlsp.server.positions import Positions
from irlsp.server.snapshot import Snapshot

SOURCE = "irlsp"


def register(server: Server) -> None:
    server.on_snapshot.append(_Publisher(server).publish)


class _Publisher:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._shown: dict[Path, types.PublishDiagnosticsParams] = {}

    async def publish(self) -> None:
        server = self._server
        current = await asyncio.to_thread(_all_diagnostics, server.snapshot, server.positions)
        open_files = server.analyser.buffers
        for file in sorted({*current, *self._shown}, key=lambda file: (file not in open_files, file)):
            # Ranges in an older text would land on the wrong code. The next snapshot has this file.
            if not server.analyser.is_behind(file):
                self._show(file, current.get(file, []))
                await asyncio.sleep(0)

    def _show(self, file: Path, diagnostics: list[types.Diagnostic]) -> None:
        send = self._server.text_document_publish_diagnostics
        before = self._shown.pop(file, None)
        now = types.PublishDiagnosticsParams(self._server.positions.uri(file), diagnostics)
        if before and (before.uri != now.uri or not diagnostics):
            send(types.PublishDiagnosticsParams(before.uri, []))
        if diagnostics:
            self._shown[file] = now
            if now != before:
                send(now)


def _all_diagnostics(snapshot: Snapshot, positions: Positions) -> dict[Path, list[types.Diagnostic]]:
    return {
        file: [
            *filter(None, (_unmet(verdict, positions) for verdict in snapshot.unmet.get(file, ()))),
            *filter(None, (diagnostic(finding, positions) for finding in snapshot.findings.get(file, ()))),
        ]
        for file in {*snapshot.unmet, *snapshot.findings}
    }


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic | None:
    range_ = positions.range(finding.place)
    if range_ is None:
        return None
    return types.Diagnostic(
        range_,
        one_line(f"{finding.message}. {finding.why}" if finding.why else finding.message),
        types.DiagnosticSeverity[finding.severity.capitalize()],
        code=finding.rule,
        code_description=_manual("rules.md", finding.rule),
        source=SOURCE,
        related_information=_related([finding.cause, *finding.callers, *finding.interpreter], positions),
    )


def _unmet(verdict: Verdict, positions: Positions) -> types.Diagnostic | None:
    range_ = positions.range(verdict.place)
    unjudged = verdict.status is Status.UNJUDGED
    if range_ is None:
        return None
    return types.Diagnostic(
        range_,
        one_line(verdict.message),
        types.DiagnosticSeverity.Information if unjudged else types.DiagnosticSeverity.Error,
        code="expect",
        code_description=_manual("ci.md", "expectations"),
        source=SOURCE,
        related_information=_related(verdict.culprits, positions),
    )


def _related(
    places: Iterable[Related | None], positions: Positions
) -> list[types.DiagnosticRelatedInformation]:
    return [
        types.DiagnosticRelatedInformation(location, one_line(related.message))
        for related in places
        if related and (location := positions.location(related.place))
    ]


@cache
def _manual(page: str, anchor: str) -> types.CodeDescription:
    """An installed package carries the manual; a checkout has it beside the package."""
    package = Path(irlsp.__file__).parent
    folder = package if (package / "docs").is_dir() else package.parent
    return types.CodeDescription(f"{(folder / 'docs' / page).as_uri()}#{anchor}")
