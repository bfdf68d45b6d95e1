"""Records the JVMs that irlsp could not examine before they started.

The flag that starts JFR would keep a JVM that lacks it from running. To ask one that runs does no harm.
"""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from irlsp.launch import jcmd, recording
from irlsp.launch.model import Request
from irlsp.runs.build_tools import is_build_tool

FLAGS = ("-XX:+StartAttachListener",)

_LOG = re.compile(r"(?:hotspot-pid|graal-)(\d+)")
_POLL_SECONDS = 0.1
_JDK_TOOLS = ("javac", "jar", "javadoc", "jlink", "jdeps", "jcmd", "jps", "jfr")


@contextmanager
def recorded(request: Request) -> Iterator[None]:
    ended = threading.Event()
    threading.Thread(target=_watch, args=(request, request.scratch, ended), daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _watch(request: Request, scratch: Path, ended: threading.Event) -> None:
    """A JVM that has our flags makes itself known by its log."""
    asked: set[int] = set()
    while not ended.wait(_POLL_SECONDS):
        logged = {int(match[1]) for file in request.folder.glob("*") if (match := _LOG.match(file.name))}
        for pid in logged - asked:
            if jcmd.is_listening(pid):
                asked.add(pid)
                with suppress(jcmd.AttachError, psutil.Error):
                    if _runs_the_users_code(psutil.Process(pid)):
                        jvm = jcmd.Jvm(pid, request.environment)
                        jvm.tell("JFR.start", *recording.options("irlsp", scratch))


def _runs_the_users_code(process: psutil.Process) -> bool:
    # The number in a container's log may be that of any other process here.
    is_ours = any(parent.pid == os.getpid() for parent in process.parents())
    is_tool = Path(process.exe()).stem in _JDK_TOOLS or any(map(is_build_tool, process.cmdline()))
    return is_ours and not is_tool
