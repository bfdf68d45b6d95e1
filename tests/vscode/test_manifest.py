"""The extension's manifest repeats facts of the server. These tests hold the two together."""

import json

import msgspec

from irlsp import __version__
from irlsp.findings.rules import RULES
from irlsp.settings import Settings
from tests.paths import ROOT

MANIFEST = json.loads((ROOT / "vscode-client" / "package.json").read_text(encoding="utf-8"))
SERVER, _ = (section["properties"] for section in MANIFEST["contributes"]["configuration"])
SCHEMA = msgspec.json.schema(Settings)["$defs"]


def test_the_version_names_the_carried_wheel():
    assert MANIFEST["version"] == __version__


def test_settings_have_the_servers_names_and_defaults():
    defaults = json.loads(msgspec.json.encode(Settings()))
    defaults |= {f"inlayHints.{kind}": shown for kind, shown in defaults.pop("inlayHints").items()}
    del defaults["keepRuns"]  # Only `irlsp run` reads it, from irlsp.toml.
    assert {name.removeprefix("irlsp."): setting["default"] for name, setting in SERVER.items()} == defaults


def test_choices_are_the_servers():
    assert set(SERVER["irlsp.view"]["enum"]) == set(SCHEMA["Settings"]["properties"]["view"]["enum"])
    severities = SERVER["irlsp.severity"]["properties"]
    assert set(severities) == set(RULES)
    for rule, choices in severities.items():
        for choice in choices["enum"]:
            assert msgspec.convert({"severity": {rule: choice}}, Settings).severity == {rule: choice}
