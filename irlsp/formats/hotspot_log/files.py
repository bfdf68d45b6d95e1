"""A log's files. Until the VM exits, its compilations are in one temporary file a compiler thread."""

import re
from pathlib import Path, PureWindowsPath

from irlsp.formats.hotspot_log.scan import Log, scan
from irlsp.formats.stream import CutError
from irlsp.ir.dump import DumpError
from irlsp.ir.sites import Problem


def read_log(path: Path, log: Log) -> list[Problem]:
    """Brings `log` up to date, and says what is lacking."""
    problems = _scan(log, path, "")
    threads, present = _named(log), present_thread_files(path, log)
    for name in present:
        problems += _scan(log, Path(name), name)
    if log.damaged:
        problems.append(Problem(str(path), f"{log.damaged} damaged records were passed over"))
    if log.finished or problems or (threads and len(present) == len(threads)):
        return problems
    if log.tasks:
        message = "the log ends early: its whole compilations were read"
    elif threads:
        message = (
            "the log holds no compilations: the VM did not exit normally, and its compiler threads' files "
            f"({threads[0]} and so on) are gone. Copy them beside the log, or let the VM exit"
        )
    else:
        message = "the log holds no compilations yet, and names no compiler thread's file"
    return [Problem(str(path), message, cut=True)]


def thread_files(path: Path, log: Log) -> list[str]:
    """All the places where they are looked for."""
    return [place for name in _named(log) for place in _places(name, path)]


def present_thread_files(path: Path, log: Log) -> list[str]:
    found = ([each for each in _places(name, path) if _belongs(Path(each), log)] for name in _named(log))
    return [places[0] for places in found if places]


def _named(log: Log) -> list[str]:
    """A stranger's log can name any path, so only HotSpot's own names for this process count."""
    own = re.compile(rf"(?![/\\]{{2}})[^\0]*[/\\](hs_c\d+_pid{re.escape(log.process)}\.log)")
    first: dict[str, str] = {}
    for found in filter(None, map(own.fullmatch, () if log.finished else log.cursors)):
        first.setdefault(found[1], found[0])
    return list(first.values())


def _places(name: str, log: Path) -> list[str]:
    """Where the VM wrote it, and then where a copy of it would be."""
    beside = str(log.with_name(PureWindowsPath(name).name))
    return list(dict.fromkeys([name, beside, f"{beside}.gz"]))


def _belongs(path: Path, log: Log) -> bool:
    """Process ids come round again, above all in containers, and so do these names."""
    try:
        return path.is_file() and path.stat().st_mtime >= log.started - 2  # file times can be coarse
    except OSError:
        return False


def _scan(log: Log, path: Path, file: str) -> list[Problem]:
    try:
        scan(log, path, file)
    except DumpError as error:
        return [Problem(str(path), str(error), cut=isinstance(error, CutError))]
    except OSError as error:
        if not file:
            raise
        return [Problem(str(path), error.strerror or str(error))]
    return []
