"""The temporary folders that JFR writes to. An editor must not see a recording half written."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from irlsp.launch import recording, survivors

_PREFIX = "irlsp-"


@contextmanager
def made(parent: Path | None = None, run: Path | None = None) -> Iterator[Path | None]:
    """None if none can be had. It stays for as long as a process needs it or the folder of its `run`."""
    try:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    except OSError:
        yield None
        return
    try:
        yield folder
    finally:
        left = {**({} if parent else _left_earlier(folder.parent)), folder: run or folder}
        needed = survivors.needed([*left, *left.values()])
        for each, its_run in left.items():
            if needed.isdisjoint((each, its_run)) and not recording.still_recording(each):
                shutil.rmtree(each, ignore_errors=True)
        with suppress(OSError):  # as when it has just gone
            (folder / _mark()).write_text(left[folder].name)


def _left_earlier(parent: Path) -> dict[Path, Path]:
    """Each with the name of its run."""
    left = {}
    with suppress(OSError):
        for folder in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError, ValueError):
                left[folder] = Path((folder / _mark()).read_text())
    return left


def _mark() -> str:
    """Another container may share the temporary folder, and its processes can't be seen from here."""
    return f"left-by-{platform.node()}"
