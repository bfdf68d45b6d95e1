"""Asks a runtime which release it is."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from irlsp.launch.graal import Release

FIRST_RECORDING_JDK = 17

_TIMEOUT_SECONDS = 120
_DEVELOPMENT_BUILD = (25, 0)
"""One that names no release is taken to be recent."""
_HOLDS_OPTIONS = re.compile(r".*_OPTIONS|GRAAL_PYTHON_\w*ARGS|(TRUFFLE)?RUBYOPT")


class Jdk(NamedTuple):
    feature: int
    debug: bool = False
    graal: Release | None = None
    """Of the Graal that is built in."""


class Launcher(NamedTuple):
    release: Release
    native: bool


class Recorder(NamedTuple):
    """A JVM that can record with our options."""

    tlab_reserve: int = 576
    """The bytes at a TLAB's end that are kept free for prefetching. They depend on the processor."""


def without_options(environment: Mapping[str, str]) -> dict[str, str]:
    """The user's options may start an agent or wait for a debugger."""
    return {name: value for name, value in environment.items() if not _HOLDS_OPTIONS.fullmatch(name)}


def ask(program: Path, options: Sequence[str], environment: Mapping[str, str]) -> str:
    return _answer(program, options, environment)[1]


def refusal(program: Path, options: Sequence[str], environment: Mapping[str, str]) -> str | None:
    """What it says if it fails with these options."""
    succeeded, text = _answer(program, options, environment)
    return None if succeeded else text


def _answer(program: Path, options: Sequence[str], environment: Mapping[str, str]) -> tuple[bool, str]:
    try:
        done = subprocess.run(
            [program, *options],
            env=without_options(environment),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False, ""
    return done.returncode == 0, done.stdout + done.stderr


def of_jdk(java: Path, environment: Mapping[str, str]) -> Jdk | None:
    text = ask(java, ["-version"], environment)
    version = re.search(r'version "(?:1\.)?(\d+)', text)
    if version is None:
        return None
    feature = int(version[1])
    graal = None
    if "GraalVM" in text:
        # From JDK 22 on, the build's name no longer tells Graal's release.
        graal = _release(r"jvmci-(\d+)\.(\d+)", text) or (max(feature, 24), 0)
    return Jdk(feature, re.search(r"\((fast|slow)?debug build", text) is not None, graal)


def recorder_of(java: Path, environment: Mapping[str, str]) -> Recorder | None:
    text = ask(java, ["-XX:+PrintFlagsFinal", "--list-modules"], environment)
    module = re.search(r"^jdk\.jfr@(\d+)", text, re.MULTILINE)
    if module is None or int(module[1]) < FIRST_RECORDING_JDK or " StartFlightRecording " not in text:
        return None
    prefetch = {name: int(value) for name, value in re.findall(r" Allocate(\w*Prefetch\w+) += (\d+)", text)}
    lines = max(prefetch.get("PrefetchLines", 0), prefetch.get("InstancePrefetchLines", 0)) + 2
    return Recorder(prefetch.get("PrefetchDistance", 0) + prefetch.get("PrefetchStepSize", 0) * lines)


def compresses(java: Path, options: Sequence[str], environment: Mapping[str, str]) -> bool | None:
    """Whether references are compressed under these options."""
    text = ask(java, [*options, "-XX:+PrintFlagsFinal", "-version"], environment)
    found = re.search(r" UseCompressedOops += (\w+)", text)
    return found[1] == "true" if found else None


def of_launcher(launcher: Path, environment: Mapping[str, str]) -> Launcher | None:
    """None for CPython, MRI, Node and their like, and for a build that only interprets."""
    text = ask(launcher, ["--version"], environment)
    if "GraalVM" not in text:
        return None
    release = _release(r"GraalVM[A-Za-z ]* (\d+)\.(\d+)", text) or _release(r"truffleruby (\d+)\.(\d+)", text)
    return Launcher(release or _DEVELOPMENT_BUILD, " Native" in text)


def _release(pattern: str, text: str) -> Release | None:
    match = re.search(pattern, text)
    return (int(match[1]), int(match[2])) if match else None
