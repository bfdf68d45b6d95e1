"""Times a command, and watches the memory of all its processes."""

import contextlib
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

Command = Sequence[str | Path]


def seconds(command: Command, env: Mapping[str, str] | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_megabytes(command: Command, env: Mapping[str, str] | None = None) -> float:
    """The largest sum of resident sizes. Pages that processes share count in each, so it errs high."""
    process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.005)
    return peak / 1e6


def verdict(figure: float, target: float) -> str:
    return f"target {target:g}: {'met' if figure <= target else 'MISSED'}"
