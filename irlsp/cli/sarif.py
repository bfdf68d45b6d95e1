"""SARIF 2.1.0, for code-scanning services."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

from irlsp import __version__
from irlsp.cli.report_json import finding_json
from irlsp.cli.workspace import Workspace
from irlsp.findings.model import Finding
from irlsp.findings.rules import RULES
from irlsp.ir.sites import Problem
from irlsp.results.merge import by_range, merged

Json = dict[str, Any]

EXPECTATION_RULE = "expect"

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}
_ROOT = "SRCROOT"
_REGION = {"startLine": "line", "startColumn": "column", "endLine": "end_line", "endColumn": "end_column"}
_PROPERTIES = ("frequency", "bytes_per_call", "bytes_share", "time_share", "precision", "subject")


def print_findings(findings: Sequence[Finding], workspace: Workspace) -> None:
    shown = (
        finding
        for finding in map(merged, by_range(findings))
        if finding.severity != "hint" and (workspace.settings.show_library or not finding.place.library)
    )
    print_log(
        [finding_result(finding_json(each, workspace.sources)) for each in shown],
        workspace.root,
        workspace.problems,
    )


def finding_result(finding: Mapping[str, Any]) -> Json:
    """From a finding as the JSON report has it."""
    text = " ".join(filter(None, [f"{finding['message']}.", finding.get("why"), finding.get("advice")]))
    related = [finding.get("cause"), *finding.get("callers", ())]
    found = result(finding["rule"], finding["severity"], text, finding, list(filter(None, related)))
    return found | {
        "properties": {name: finding[name] for name in _PROPERTIES if finding.get(name) is not None}
    }


def result(
    rule: str, severity: str, text: str, place: Mapping[str, Any], related: Sequence[Mapping[str, Any]]
) -> Json:
    """Places are as in the JSON report: the main one may name a `function`, the others have a `message`."""
    location = _location(place)
    if place.get("function"):
        location["logicalLocations"] = [{"fullyQualifiedName": place["function"], "kind": "function"}]
    return {
        "ruleId": rule,
        "level": _LEVELS[severity],
        "message": _message(text),
        "locations": [location],
        "relatedLocations": [
            {"id": index, "message": _message(each["message"]), **_location(each)}
            for index, each in enumerate(related)
        ],
    }


def print_log(results: Sequence[Json], root: Path, problems: Sequence[Problem]) -> None:
    rules = [(rule.name, rule.severity, rule.meaning) for rule in RULES.values()]
    rules.append((EXPECTATION_RULE, "error", "An `irlsp: expect` comment must hold."))
    descriptors = [
        {
            "id": name,
            "shortDescription": {"text": meaning},
            "defaultConfiguration": {"level": _LEVELS[severity]},
        }
        for name, severity, meaning in rules
    ]
    notifications = [
        {"level": "warning", "message": _message(f"{each.file}: {each.message}")} for each in problems
    ]
    run = {
        "tool": {"driver": {"name": "irlsp", "version": __version__, "rules": descriptors}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    print(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1))


def _message(text: str) -> Json:
    """Brackets would make a link."""
    return {
        "text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]") if "](" in text else text
    }


def _location(place: Mapping[str, Any]) -> Json:
    """GitHub refuses a whole log for one result without a file, so the root stands in where there is none."""
    if not place["path"]:
        return {"physicalLocation": {"artifactLocation": _artifact("."), "region": {"startLine": 1}}}
    physical: Json = {"artifactLocation": _artifact(place["path"])}
    if place["line"] and place["line"] > 0:
        physical["region"] = {name: place[field] for name, field in _REGION.items() if place[field]}
    return {"physicalLocation": physical}


def _artifact(path: str) -> Json:
    """A source that was not found keeps the dump's own path, which may be of another system."""
    for pure in (PureWindowsPath(path), PurePosixPath(path)):
        if pure.is_absolute():
            slashed = quote(pure.as_posix(), safe="/:", errors="replace")
            return {
                "uri": f"file:{slashed}" if slashed.startswith("//") else f"file:///{slashed.lstrip('/')}"
            }
    return {"uri": quote(path, errors="replace"), "uriBaseId": _ROOT}
