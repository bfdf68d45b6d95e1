"""The user's settings: `irlsp.toml` in the workspace root, then the editor's overrides."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

FILE_NAME = "irlsp.toml"

Severity = Literal["error", "warning", "information", "hint"]
View = Literal["auto", "guest", "host", "both"]
WINDOW = r"^(auto|all|\d+(\.\d+)?-(\d+(\.\d+)?)?)$"
"""Which samples count. Times are seconds since the VM started: `10-30`, or `10-`."""


class InlayHints(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    allocation_removed: bool = True
    box_removed: bool = True
    lock_removed: bool = True
    call_inlined: bool = True
    folded: bool = True


class Settings(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    dump_paths: tuple[str, ...] = ()
    source_paths: tuple[str, ...] = ()
    path_mappings: dict[str, str] = {}
    class_path: tuple[str, ...] = ()
    hot_threshold: Annotated[float, Meta(ge=0)] = 0.01
    share_threshold: Annotated[float, Meta(ge=0, le=1)] = 0.005
    window: Annotated[str, Meta(pattern=WINDOW)] = "auto"
    view: View = "auto"
    show_library: bool = False
    severity: dict[str, Severity | Literal["off"]] = {}
    inlay_hints: InlayHints = InlayHints()
    keep_runs: Annotated[int, Meta(ge=1)] = 5


def load_settings(root: Path, *overrides: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The settings, and a message for each one that was left out because it is wrong."""
    errors: list[str] = []
    try:
        stored = tomllib.loads((root / FILE_NAME).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        stored = {}
    except UnicodeDecodeError:
        stored = {}
        errors.append(f"{FILE_NAME} is not UTF-8 text: save it as UTF-8")
    except (OSError, tomllib.TOMLDecodeError) as error:
        stored = {}
        errors.append(f"{FILE_NAME}: {error}")

    merged: dict[str, Any] = {}
    for origin, layer in [(FILE_NAME, stored), *(("editor settings", layer) for layer in overrides)]:
        for name, given in layer.items():
            if given is None:
                continue
            value = _in_lower_case(given) if name == "severity" else given
            try:
                msgspec.convert({name: value}, Settings)
            except msgspec.ValidationError as error:
                errors.append(f"{origin}: {error}")
                continue
            merged[name] = {**merged.get(name, {}), **value} if isinstance(value, dict) else value
    return msgspec.convert(merged, Settings), errors


def _in_lower_case(severities: Any) -> Any:
    """Editors and LSP spell them `Warning`. What is no table of texts is left for the check to name."""
    if not isinstance(severities, dict):
        return severities
    return {rule: each.lower() if isinstance(each, str) else each for rule, each in severities.items()}
