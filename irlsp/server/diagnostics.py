"""Findings and failed expectations as diagnostics, for every file, open or not."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from lsprotocol import types

from irlsp.compilers import open_dump
from irlsp.findings.model import SEVERITIES, Finding, Related
from irlsp.results.current import Results
from irlsp.results.expectations import Status, Verdict, check
from irlsp.results.merge import for_editor
from irlsp.server.analyser import Outdated
from irlsp.server.core import Server
from irlsp.server.manual import rule_link, section_link
from irlsp.server.markup import one_line
from irlsp.server.positions import Positions

SOURCE = "irlsp"

Diagnostic = dict[str, Any]
"""As JSON. lsprotocol's classes would take most of a keystroke's time to build and to write."""


def register(server: Server) -> None:
    server.on_outdated.append(_Publisher(server).publish)


class _Publisher:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._shown: dict[Path, tuple[str, int]] = {}
        """Each file's URI, and a hash of what it was sent."""

    async def publish(self, outdated: Outdated) -> None:
        server = self._server
        open_files = server.analyser.buffers
        files = await asyncio.to_thread(self._files, outdated, server.results, set(open_files))
        for file in sorted(files, key=lambda file: (file not in open_files, file)):
            results, text = server.results, open_files.get(file)
            diagnostics, count = await asyncio.to_thread(self._of_file, file, results)
            # Ranges in an older text would land on the wrong code. The next round has this file.
            if open_files.get(file) is text:
                server.counts[file] = count
                self._show(file, diagnostics)

    def _files(self, outdated: Outdated, results: Results, open_files: set[Path]) -> set[Path]:
        """While one file is typed in, the links that others have to it are left until it is saved."""
        shown = {*self._shown, *results.files, *open_files}
        if outdated.everything:
            return shown
        saved = {file for file in shown if file in outdated.saved}
        if folders := [path for path in outdated.saved - saved if not path.is_file()]:
            inside = tuple(map(str, folders))
            saved.update(file for file in shown if str(file).startswith(inside))
        return {*outdated.edited, *saved, *(results.referring_to(saved) if saved else ())}

    def _of_file(self, file: Path, results: Results) -> tuple[list[Diagnostic], int]:
        server = self._server
        # What can't be judged yet may be in a dump that is still to be read.
        quiet = {Status.HOLDS} if server.analyser.indexed.complete else {Status.HOLDS, Status.UNJUDGED}
        is_checked = file in server.analyser.buffers or results.knows(file)
        verdicts = check(results, open_dump, [file]) if is_checked else []
        findings = for_editor(
            (each for each in results.findings_in(file) if not each.small), results.settings
        )
        found = [_unmet(each, server.positions) for each in verdicts if each.status not in quiet]
        found += (diagnostic(each, server) for each in findings)
        count = sum(each.severity != "hint" and each.place.span is not None for each in findings)
        return list(filter(None, found)), count

    def _show(self, file: Path, diagnostics: list[Diagnostic]) -> None:
        def send(uri: str, diagnostics: list[Diagnostic]) -> None:
            params = {"uri": uri, "diagnostics": diagnostics}
            self._server.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

        before = self._shown.pop(file, None)
        now = self._server.positions.uri(file), hash(msgspec.json.encode(diagnostics))
        if before and (before[0] != now[0] or not diagnostics):
            send(before[0], [])
        if diagnostics:
            self._shown[file] = now
            if now != before:
                send(now[0], diagnostics)


def diagnostic(finding: Finding, server: Server) -> Diagnostic | None:
    positions = server.positions
    earlier = f"From an earlier run: {finding.earlier_run}." if finding.earlier_run else ""
    details = " ".join(filter(None, [finding.why, earlier]))
    # VS Code lists these above the hover, a line each, where they would push the advice out of sight.
    chains = [*finding.hot_callers, *finding.callers, *finding.interpreter]
    related = [finding.cause, *([] if server.client_offers("irlspViewer") else chains)]
    return _diagnostic(
        positions.plain_range(finding.place),
        f"{finding.message}. {details}" if details else finding.message,
        SEVERITIES.index(finding.severity) + 1,
        finding.rule,
        rule_link(finding.rule),
        _related(related, positions),
    )


def _unmet(verdict: Verdict, positions: Positions) -> Diagnostic | None:
    severity = types.DiagnosticSeverity
    return _diagnostic(
        positions.plain_range(verdict.place),
        verdict.message,
        severity.Information if verdict.status is Status.UNJUDGED else severity.Error,
        "expect",
        section_link("ci.md", "expectations"),
        _related(verdict.culprits, positions),
    )


def _diagnostic(
    range_: object, message: str, severity: int, code: str, manual: str, related: list[object]
) -> Diagnostic | None:
    if range_ is None:
        return None
    return {
        "range": range_,
        "message": one_line(message),
        "severity": int(severity),
        "code": code,
        "codeDescription": {"href": manual},
        "source": SOURCE,
        "relatedInformation": related,
    }


def _related(places: Iterable[Related | None], positions: Positions) -> list[object]:
    return [
        {
            "location": {"uri": positions.uri(related.place.file), "range": range_},
            "message": one_line(related.message),
        }
        for related in places
        if related and related.place.file and (range_ := positions.plain_range(related.place))
    ]
