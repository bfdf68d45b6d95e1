"""Cycles of dump, edit and hover against the real server: memory must stay flat, and results true.

python -m benchmarks.soak [--cycles N]
"""

import argparse
import re
import tempfile
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import verdict
from tests.files import example, java_dump, put
from tests.server.editor import VS_CODE, Editor, reported
from tests.server.workspaces import CASES

METHODS = ("escapes", "boxes", "staysLocal", "megamorphic", "escapesSometimes", "escapesFromCallee", "locks")
KEPT_DUMPS = 5
FLAT = 1.05
"""The memory at the end, as a multiple of that after the first fifth, by when the caches are full."""


@dataclass(frozen=True)
class Outcome:
    warm_bytes: int
    final_bytes: int
    shown: set[tuple[str, str, int, int]]
    reported: set[tuple[str, str, int, int]]
    log: str


def soak(scratch: Path, cycles: int) -> Outcome:
    root = example("java", scratch / "workspace", dumps=False)
    contents = [java_dump(method) for method in METHODS]
    dumps: deque[Path] = deque()
    with Editor(root, capabilities=VS_CODE, env={"IRLSP_CACHE_DIR": str(scratch / "cache")}) as editor:
        text = editor.open(CASES)
        for cycle in range(cycles):
            dumps.append(
                put(root / "graal_dumps" / f"{cycle}.bgv", _of_run(contents[cycle % len(contents)], cycle))
            )
            if len(dumps) > KEPT_DUMPS:
                dumps.popleft().unlink()
            _wait_for_lenses(editor, dumps)
            editor.edit(CASES, f"// {cycle}\n" * (1 + cycle % 3) + text)
            for lens in editor.ask("codeLens", CASES)[::3]:
                start = lens["range"]["start"]
                editor.hover(CASES, {"line": start["line"] + 1, "character": 24})
            editor.heard.clear()
            if cycle == cycles // 5:
                warm = _memory(editor)
        final = _memory(editor)
        # A report can't know of edits, so they are undone. Its own, empty cache makes it fresh.
        editor.edit(CASES, text)
        editor.ask("codeLens", CASES)
        dumps.popleft().unlink()
        editor.indexed(len(dumps))
        expected = reported(root, {"IRLSP_CACHE_DIR": str(scratch / "fresh")})
        return Outcome(warm, final, _shown(editor), expected, editor.log)


def _of_run(dump: bytes, run: int) -> bytes:
    """As if from another VM, so that nothing the server keeps for a run or a graph is used twice."""
    found = re.search(rb"vm\.uuid.{1,12}?(\d{3,})", dump, re.DOTALL)
    assert found
    start, end = found.span(1)
    return dump[:start] + b"%0*d" % (end - start, run % 10 ** (end - start)) + dump[end:]


def _wait_for_lenses(editor: Editor, dumps: deque[Path]) -> None:
    def shown() -> set[str]:
        commands = [lens["command"] for lens in editor.ask("codeLens", CASES)]
        return {command["arguments"][0]["dump"] for command in commands if "arguments" in command}

    editor.until(lambda: shown() == set(map(str, dumps)))


def _memory(editor: Editor) -> int:
    return sum(process.memory_info().rss for process in editor.processes)


def _shown(editor: Editor) -> set[tuple[str, str, int, int]]:
    return {
        (file.relative_to(editor.root).as_posix(), each["code"], start["line"] + 1, start["character"] + 1)
        for file, diagnostics in editor.diagnostics.items()
        for each in diagnostics
        for start in [each["range"]["start"]]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=1000)
    cycles = parser.parse_args().cycles
    with tempfile.TemporaryDirectory() as scratch:
        outcome = soak(Path(scratch), cycles)
    ratio = outcome.final_bytes / outcome.warm_bytes
    print(f"memory of all processes after {cycles} cycles: {outcome.final_bytes / 1e6:.0f} MB")
    print(f"  {ratio:.3f} times that after {cycles // 5}; {verdict(ratio, FLAT)}")
    print(f"diagnostics: {len(outcome.shown)}; in a fresh report: {len(outcome.reported)}")
    differing = len(outcome.shown ^ outcome.reported)
    print(f"  {differing} differ; {verdict(differing, 0)}")
    print(outcome.log, end="")


if __name__ == "__main__":
    main()
