"""Findings and failed expectations as diagnostics, for every file, open or not."""

import asyncio
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lsprotocol import types

import irlsp
from irlsp.findings.model import Finding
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
        self._shown: dict[Path, list[types.Diagnostic]] = {}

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
        if diagnostics == self._shown.get(file, []):
            return
        if diagnostics:
            self._shown[file] = diagnostics
        else:
            del self._shown[file]
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(self._server.positions.uri(file), diagnostics)
        )


def _all_diagnostics(snapshot: Snapshot, positions: Positions) -> dict[Path, list[types.Diagnostic]]:
    return {
        file: [found for finding in findings if (found := diagnostic(finding, positions))]
        for file, findings in snapshot.findings.items()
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
        code_description=types.CodeDescription(f"{_rules_page()}#{finding.rule}"),
        source=SOURCE,
        related_information=list(_related(finding, positions)) or None,
    )


def _related(finding: Finding, positions: Positions) -> Iterator[types.DiagnosticRelatedInformation]:
    for related in (finding.cause, *finding.callers, *finding.interpreter):
        if related and (location := positions.location(related.place)):
            yield types.DiagnosticRelatedInformation(location, one_line(related.message))


@cache
def _rules_page() -> str:
    """An installed package carries the manual; a checkout has it beside the package."""
    package = Path(irlsp.__file__).parent
    folder = package if (package / "docs").is_dir() else package.parent
    return (folder / "docs" / "rules.md").as_uri()
