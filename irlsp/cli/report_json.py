"""The report for scripts. Fields may be added, but never change their meaning."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec import to_builtins

from irlsp.cli.workspace import Workspace
from irlsp.findings.model import Evidence, Finding, Function, Related
from irlsp.ir.sites import Problem
from irlsp.results.diff import baseline
from irlsp.runs.history import is_final
from irlsp.sources.place import Place, Precision
from irlsp.sources.workspace import Sources

VERSION = 1


def print_json(findings: Iterable[Finding], workspace: Workspace) -> None:
    print_document(**report_json(findings, workspace))


def report_json(findings: Iterable[Finding], workspace: Workspace) -> dict[str, Any]:
    results = workspace.results
    as_run = baseline.as_run(results)
    return {
        "findings": [
            finding_json(finding, workspace.sources) | {"as_run": to_builtins(as_run.get(id(finding)))}
            for finding in findings
        ],
        "functions": [_function_json(function) for function in results.functions],
        "problems": problems_json(workspace.problems),
        "notices": results.notices,
        "run": to_builtins(baseline.summary(results)),
        "sources": baseline.digests(results),
    }


def print_document(**fields: object) -> None:
    print(json.dumps({"version": VERSION, **fields}, ensure_ascii=False))


def finding_json(finding: Finding, sources: Sources) -> dict[str, Any]:
    place = finding.place
    is_expression = place.precision is Precision.EXPRESSION and place.span is not None
    return {
        "rule": finding.rule,
        "severity": "hint" if place.stale else finding.severity,
        "compiled_severity": finding.compiled_severity,
        "small": finding.small,
        "message": finding.message,
        **place_json(place),
        "precision": place.precision.value,
        "expression": sources.excerpt(place) if is_expression else None,
        "function": finding.function,
        "written_in": finding.written_in or None,
        "subject": finding.subject or None,
        "guest_type": finding.guest_type or None,
        "frequency": _rounded(finding.frequency),
        "estimated": finding.estimated,
        "doubtful": finding.is_doubtful,
        "loop_depth": finding.loop_depth,
        "bytes_per_call": _rounded(finding.bytes_per_call),
        "size_unknown": finding.size_unknown,
        "size_measured": finding.size_measured,
        "bytes_share": _rounded(finding.bytes_share),
        "time_share": _rounded(finding.time_share),
        "earlier_run": finding.earlier_run or None,
        "why": finding.why or None,
        "advice": finding.advice or None,
        "idiom": finding.idiom or None,
        "notes": finding.notes,
        "cause": finding.cause and related_json(finding.cause),
        "cause_kind": finding.cause_kind and finding.cause_kind.value,
        "in_callee": finding.in_callee,
        "callers": [related_json(each) for each in finding.callers],
        "hot_callers": [related_json(each) for each in finding.hot_callers],
        "interpreter": [related_json(each) for each in finding.interpreter],
        "receivers": [{"type": name, "share": _rounded(share)} for name, share in finding.receivers],
        "library": place.library,
        "stale": place.stale,
        "mirror": finding.mirror,
        "evidence": [_evidence_json(each) for each in finding.evidence],
    }


def problems_json(problems: Iterable[Problem]) -> list[dict[str, str]]:
    return [{"file": each.file, "message": each.message} for each in problems]


def place_json(place: Place) -> dict[str, Any]:
    span = place.span
    return {
        "path": place.name or None,
        "resolved": place.file is not None,
        "line": place.line,
        "column": span and span.column,
        "end_line": span and span.end_line,
        "end_column": span and span.end_column,
    }


def related_json(related: Related) -> dict[str, Any]:
    return {"message": related.message, **place_json(related.place)}


def _evidence_json(evidence: Evidence) -> dict[str, Any]:
    compilation = evidence.compiled.compilation
    return {
        "dump": evidence.compiled.dump,
        "compilation": compilation.id,
        "compiler": compilation.compiler.value,
        "tier": compilation.tier.value,
        "phase": evidence.phase,
        "nodes": evidence.nodes,
    }


def _function_json(function: Function) -> dict[str, Any]:
    return {
        "function": function.name,
        **place_json(function.place),
        "library": function.place.library,
        "summary": function.summary,
        "compilations": len(function.history),
        "optimized": any(is_final(each.compilation) for each in function.chosen),
        "inlined": bool(function.inlined_into),
        "bytes_share": _rounded(function.bytes_share),
        "time_share": _rounded(function.time_share),
    }


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.6g}")
