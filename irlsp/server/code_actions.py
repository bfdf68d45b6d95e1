"""The way to the viewer for editors without lenses, and the quick fixes that mend or silence a finding."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from lsprotocol import types

from irlsp.findings.model import Finding
from irlsp.findings.rules import RULES
from irlsp.grouping import grouped
from irlsp.ir.frames import Span
from irlsp.results.merge import for_editor
from irlsp.server.assembly import function_at
from irlsp.server.commands import EXPLAIN, graph_target, is_in_code_only, show_assembly, show_graph
from irlsp.server.comments import ignore_edit
from irlsp.server.core import Server
from irlsp.server.diagnostics import diagnostic
from irlsp.server.protocol import plain_converter
from irlsp.view.assembly.availability import with_code


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION)(code_actions)


async def code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    file = server.positions.file(params.text_document.uri)
    if file is None:
        return []
    first, last = params.range.start.line + 1, params.range.end.line + 1
    in_file = await asyncio.to_thread(server.results.findings_in, file)
    findings = for_editor(
        (
            each
            for each in in_file
            if (span := each.place.span) and span.line <= last and first <= span.end_line
        ),
        server.settings,
    )
    findings = [each for each in findings if not each.small]
    actions = await asyncio.to_thread(_fixes, server, file, findings, params)
    actions += _graphs(server, file, findings, params)
    actions += await asyncio.to_thread(list, _ignores(server, file, findings, params))
    actions += _explain(server, file, findings, params)
    if not server.client_offers("irlspViewer"):
        actions += await asyncio.to_thread(_assembly, server, file, params.range.start)
    only = params.context.only
    return [action for action in actions if not only or action.kind in only]


def _fixes(
    server: Server, file: Path, findings: list[Finding], params: types.CodeActionParams
) -> list[types.CodeAction]:
    text = server.sources.text(file)
    if text is None or not any(finding.idiom for finding in findings):
        return []
    from irlsp.fixes import fixes_for  # tree-sitter is slow to load

    actions = []
    for same in grouped(fixes_for(findings, text, server.sources), lambda pair: pair[1]):
        title, edits = same[0][1]
        action = _quick_fix(server, file, title, edits, [finding for finding, _ in same], params)
        if action and server.sources.text(file) is text:
            action.is_preferred = True
            actions.append(action)
    return actions


def _graphs(
    server: Server, file: Path, findings: list[Finding], params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    shown = [finding for finding in findings if finding.evidence]
    for finding in shown:
        if is_in_code_only(finding, finding.evidence[0]):
            if server.client_offers("irlspViewer"):  # the others get it for any line of the function
                command = show_assembly("Show assembly", finding.evidence[0].compiled)
                yield types.CodeAction(command.title, command=command)
            continue
        title = (
            f"Show graph: {finding.rule} {finding.guest_type or finding.subject}"
            if len(shown) > 1
            else "Show graph"
        )
        yield _action(title, graph_target(finding.evidence[0]))
    # A client with a viewer has a command for this, and would show a light bulb on every line.
    if not shown and not server.client_offers("irlspViewer") and server.results.knows(file):
        start = params.range.start
        cursor = {"line": start.line, "character": start.character}
        yield _action("Show graph", {"uri": params.text_document.uri, "position": cursor})


def _explain(
    server: Server, file: Path, findings: list[Finding], params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    """Where "Show graph" is offered, and for the same reasons."""
    is_wanted = server.results.knows(file) and not server.client_offers("irlspViewer")
    if is_wanted or any(finding.evidence for finding in findings):
        start = params.range.start
        cursor = {
            "uri": params.text_document.uri,
            "position": {"line": start.line, "character": start.character},
        }
        yield types.CodeAction("Explain", command=types.Command("Explain", EXPLAIN, arguments=[cursor]))


def _assembly(server: Server, file: Path, position: types.Position) -> list[types.CodeAction]:
    function = function_at(server, file, position)
    commands = [
        show_assembly("Show assembly", each) for each in (with_code(function) if function else [])[:1]
    ]
    return [types.CodeAction(command.title, command=command) for command in commands]


def _action(title: str, target: dict[str, object]) -> types.CodeAction:
    command = show_graph(title, target)
    return types.CodeAction(command.title, command=command)


def _ignores(
    server: Server, file: Path, findings: list[Finding], params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    text = server.sources.text(file)
    silenced: dict[tuple[int, str], list[Finding]] = {}
    for finding in findings:
        if finding.place.span and finding.rule in RULES:
            silenced.setdefault((finding.place.span.line, finding.rule), []).append(finding)
    for (line, rule), fixed in silenced.items():
        edit = ignore_edit(file, text, line, rule) if text else None
        title = f"Ignore {rule} on line {line}"
        action = _quick_fix(server, file, title, [edit], fixed, params) if edit else None
        if action and server.sources.text(file) is text:
            yield action


def _quick_fix(
    server: Server,
    file: Path,
    title: str,
    edits: Sequence[tuple[Span, str]],
    fixed: list[Finding],
    params: types.CodeActionParams,
) -> types.CodeAction | None:
    changes = [
        types.TextEdit(range_, new)
        for span, new in edits
        if (range_ := server.positions.range_in(file, span))
    ]
    if len(changes) < len(edits):
        return None
    return types.CodeAction(
        title,
        types.CodeActionKind.QuickFix,
        diagnostics=[
            plain_converter().structure(found, types.Diagnostic)
            for finding in fixed
            if (found := diagnostic(finding, server))
        ],
        edit=types.WorkspaceEdit({params.text_document.uri: changes}),
    )
