"""The real server over stdio, while it indexes a dump folder and when one more dump arrives.

python -m benchmarks.editor DUMPS [--open FILE]
"""

import argparse
import itertools
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.measure import verdict
from tests.server.editor import VS_CODE, Editor

REQUEST_GAP_SECONDS = 0.02
IDLE_REQUESTS = 100
LATE_DUMPS = 5

Samples = dict[str, list[float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, help="a folder of dumps")
    parser.add_argument("--open", type=Path, help="the open file (default: the .py file beside DUMPS)")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    source = arguments.open or next(arguments.dumps.resolve().parent.glob("*.py"))
    samples: Samples = defaultdict(list)
    for _ in range(arguments.rounds):
        with tempfile.TemporaryDirectory() as scratch:
            _round(arguments.dumps, source, Path(scratch).resolve(), samples)
    _print(samples)


def _round(dumps: Path, source: Path, scratch: Path, samples: Samples) -> None:
    """The largest dumps are held back, to arrive once the rest is indexed."""
    root = scratch / "workspace"
    late = sorted(dumps.rglob("*.bgv"), key=lambda dump: dump.stat().st_size)[-LATE_DUMPS:]
    folder = shutil.copytree(dumps, root / "graal_dumps", ignore=lambda *_: [dump.name for dump in late])
    shutil.copy(source, root)
    with Editor(root, capabilities=VS_CODE, env={"IRLSP_CACHE_DIR": str(scratch / "cache")}) as editor:
        started = time.monotonic()
        text = editor.open(source.name)
        ask = _Asker(editor, source.name, text)
        # Until the file has a lens, requests have nothing to find and would flatter the figures.
        editor.until(lambda: editor.ask("codeLens", source.name))
        while editor.status.get("indexing", True):
            ask(samples["hover, indexing"], samples["lens, indexing"])
        _note_order(editor, source.name, started, samples)
        for _ in range(IDLE_REQUESTS):
            ask(samples["hover, idle"], samples["lens, idle"])
        for dump in late:
            count = editor.status["dumps"]
            shutil.copy(dump, folder)
            written = time.monotonic()
            editor.indexed(count + 1)
            samples["new dump"].append(time.monotonic() - written)


class _Asker:
    """Hovers in turn on a finding and on any word, and asks for the lenses after each."""

    def __init__(self, editor: Editor, name: str, text: str) -> None:
        self._editor, self._name = editor, name
        self._random = random.Random(0)
        self._on_finding = itertools.cycle([True, False])
        self._words = [
            {"line": number, "character": word.start()}
            for number, line in enumerate(text.splitlines())
            for word in re.finditer(r"\w+", line)
        ]

    def __call__(self, hovers: list[float], lenses: list[float]) -> None:
        findings = [each["range"]["start"] for each in self._editor.shown(self._name)]
        position = self._random.choice(findings if next(self._on_finding) and findings else self._words)
        for times, request, params in ((hovers, "hover", {"position": position}), (lenses, "codeLens", {})):
            started = time.monotonic()
            self._editor.ask(request, self._name, **params)
            times.append(time.monotonic() - started)
        time.sleep(REQUEST_GAP_SECONDS)


def _note_order(editor: Editor, name: str, started: float, samples: Samples) -> None:
    uri = editor.document(name)["uri"]
    published = [at for at, _, params in editor.heard if params and params.get("uri") == uri]
    finished = next(at for at, _, params in editor.heard if params and params.get("indexing") is False)
    samples["first warnings"].append(published[0] - started)
    samples["indexed"].append(finished - started)


def _p95_ms(times: list[float]) -> float:
    return 1000 * sorted(times)[int(0.95 * len(times))] if times else float("nan")


def _print(samples: Samples) -> None:
    first, whole = (statistics.median(samples[name]) for name in ("first warnings", "indexed"))
    print(f"open file's first findings: {first:.2f} s; all dumps indexed: {whole:.2f} s (medians)")
    print(f"  {first / whole:.2f} times; {verdict(first / whole, 1)}")
    for request in ("hover", "lens"):
        busy, idle = samples[f"{request}, indexing"], samples[f"{request}, idle"]
        print(f"{request} p95 while indexing: {_p95_ms(busy):.0f} ms in {len(busy)} requests")
        print(f"  when idle: {_p95_ms(idle):.0f} ms; {verdict(_p95_ms(busy), 50)}")
    late = samples["new dump"]
    print(f"a new dump is shown after at most {max(late):.2f} s, in {len(late)} of the largest")
    print(f"  median {statistics.median(late):.2f} s; {verdict(max(late), 1)}")


if __name__ == "__main__":
    main()
