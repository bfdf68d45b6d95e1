"""Fuzzes the reader of compilation logs: `python -m tests.fuzz.runner hotspot_log`."""

import re

from tests.hotspot.support import CLASSES, content, read_dump, saved


def seeds():
    """A real log with only C2's tasks for the example's cases, and then one for each of those."""
    log = content("log-25")
    head = log[: log.index(b"<tty>")].replace(b"java.vm.version=", b"java.vm.version=0.")
    head += re.search(rb"(?s)<uncommon_trap thread.*?</uncommon_trap>\n", log)[0]
    thread = log[log.index(b"<start_compile_thread name='C2") :]
    head += thread[: thread.index(b"<task ")]
    tasks = re.findall(rb"(?s)<task [^>]*demo\.Cases .*?</task>\n", thread)
    return [head + body + b"</hotspot_log>" for body in (b"".join(tasks), *tasks)]


def exercise(data):
    with saved("hotspot.log", data) as path:
        read_dump(path, CLASSES)
