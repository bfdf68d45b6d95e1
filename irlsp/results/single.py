"""The findings of one compilation by itself, for the viewer: the one that it shows need not be the newest."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from irlsp.compilers import ClassPath, open_dump
from irlsp.findings.analysis import analyse
from irlsp.findings.encoding import encode
from irlsp.index.cache import Cache
from irlsp.index.reading import collector_paused
from irlsp.index.stamps import Stamp, stamp_of
from irlsp.ir.sites import Summary
from irlsp.runs.contents import RunContents
from irlsp.runs.history import Compiled
from irlsp.settings import Settings
from irlsp.sources.as_run import RunText
from irlsp.sources.workspace import Sources


def analyse_unit(
    path: str, classes: ClassPath, unit: int, root: Path, settings: Settings, earlier: Mapping[str, RunText]
) -> tuple[bytes, tuple[str, ...]]:
    """The encoded analyses, which are one or none, and the dump's companions."""
    summary = _summary(path, classes, stamp_of(path))
    compilations = [Compiled(path, each) for each in summary.compilations if each.unit == unit]
    run = RunContents(str(Path(path).parent), [path], compilations)
    return encode([analyse(run, Sources(root, settings), settings, earlier)]), summary.companions


@lru_cache(maxsize=1)
def _summary(path: str, classes: ClassPath, _: Stamp) -> Summary:
    with collector_paused():
        stored = Cache().summary(path)
        return (
            stored[1]
            if stored and stored[0].files[0].unchanged()
            else open_dump(Path(path), classes).summarize()
        )
