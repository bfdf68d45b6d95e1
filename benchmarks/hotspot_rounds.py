"""The reader's CPU time on one real log: whole, again, and in rounds as if its VM were running."""

import gc
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from xml.parsers import expat

from msgspec import msgpack

from benchmarks.measure import verdict
from irlsp.compilers import ClassPath, open_dump
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.hotspot_log.scan import read_head
from irlsp.ir.sites import Summary

ROUNDS = (5, 10)
READING_TARGET, DECODING_TARGET, FOLLOWING_TARGET = 2.5, 0.4, 1.5

_THREAD = re.compile(rb"<compilation_log thread='(\d+)'>\n(.*?)</compilation_log>", re.DOTALL)
_STAMP = re.compile(rb"<(?:task_done|nmethod) [^>]*stamp='([\d.]+)'")

T = TypeVar("T")


def measure_log(path: Path) -> None:
    head = read_head(path)
    classes = ClassPath(tuple(map(str, ClassSearch((), head.properties, path).vm_places)))
    _, baseline = _timed(lambda: _expat(path))
    encoded, reading = _timed(lambda: msgpack.encode(open_dump(path, classes).summarize()))
    summary, decoding = _timed(lambda: msgpack.decode(encoded, type=Summary))
    _, again = _timed(lambda: open_dump(path, classes).summarize(summary))
    print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB: expat takes {baseline:.1f} s")
    print(f"  reading {reading / baseline:.2f} times, {verdict(reading / baseline, READING_TARGET)}")
    print(f"  decoding {decoding / baseline:.2f} times, {verdict(decoding / baseline, DECODING_TARGET)}")
    print(f"  reading again with the same classes {again / baseline:.2f} times")
    for rounds in ROUNDS:
        with tempfile.TemporaryDirectory() as folder:
            following = _follow(path.read_bytes(), Path(folder, path.name), head.process, classes, rounds)
        # Against a reading that finds the process as warm as the rounds did.
        ratio = following / _timed(lambda: open_dump(path, classes).summarize())[1]
        print(f"  in {rounds} rounds {ratio:.2f} times one reading, {verdict(ratio, FOLLOWING_TARGET)}")


def _follow(whole: bytes, log: Path, process: str, classes: ClassPath, rounds: int) -> float:
    """The rounds are evenly spaced in the VM's time. The last one finds the log finished."""
    whole = re.sub(rb"(?<= filename=')[^']*(?=hs_c)", lambda _: bytes(log.parent / "_")[:-1], whole)
    parts = {
        log.with_name(f"hs_c{each[1].decode()}_pid{process}.log"): each[2] for each in _THREAD.finditer(whole)
    }
    parts[log] = whole[: whole.index(b"<tty_done")]
    end = max(map(float, _STAMP.findall(parts[log])))
    summary, total = None, 0.0
    for done in range(1, rounds + 1):
        for file, text in parts.items():
            later = (each.start() for each in _STAMP.finditer(text) if float(each[1]) > end * done / rounds)
            file.write_bytes(whole if (done, file) == (rounds, log) else text[: next(later, None)])
        summary, taken = _timed(lambda: open_dump(log, classes).summarize(summary))  # noqa: B023
        total += taken
    return total


def _expat(path: Path) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, attributes: None
    parser.EndElementHandler = parser.CharacterDataHandler = lambda text: None
    with path.open("rb") as file:
        parser.ParseFile(file)


def _timed(job: Callable[[], T]) -> tuple[T, float]:
    gc.collect()
    gc.disable()  # as the index does
    start = time.process_time()
    try:
        return job(), time.process_time() - start
    finally:
        gc.enable()
