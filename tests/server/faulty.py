"""`faulty.py FAULT` is the real server with one fault, which touches only its own processes."""

import ctypes
import errno
import os
import sys
import time
from pathlib import Path


def command(fault):
    return [sys.executable, __file__, fault]


def full_disk():
    """The system refuses every write to a file."""
    import resource

    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def no_watches():
    from watchdog.observers import inotify_c

    def refuse(*_):
        ctypes.set_errno(errno.ENOSPC)
        return -1

    inotify_c.inotify_add_watch = refuse


def ordinary_user():
    """Root, as in CI, gives up its right to pass over file permissions."""
    if os.geteuid() == 0:
        drop_capability, dac_override, dac_read_search = 24, 1, 2
        for capability in (dac_override, dac_read_search):
            assert ctypes.CDLL(None).prctl(drop_capability, capability, 0, 0, 0) == 0
    os.execv(sys.executable, [sys.executable, "-m", "irlsp", "serve"])


def noisy():
    """Each hover prints, through Python and past it, and then fails."""
    from irlsp.server import hover

    def fail(*_):
        print("noise", flush=True)
        os.write(1, b"noise\n")
        raise RuntimeError("planted")

    hover.HoverText = fail


def failing_analysis():
    """The analysis fails while the workspace holds a file named `fail`."""
    from irlsp.server import analyser

    take_in = analyser.Analyser._take_in

    def take_or_fail(self, changed):
        misplaced = take_in(self, changed)
        if self.sources.text(Path("fail")):
            raise RuntimeError("planted")
        return misplaced

    analyser.Analyser._take_in = take_or_fail


def slow_reader():
    """Nothing to do here: see `_hold_readers`, which runs in the workers."""


def _hold_readers(event, arguments):
    """While `X.bgv.hold` exists, a worker that has read from `X.bgv` writes its id there and waits."""
    if event != "open" or not str(arguments[0]).endswith(".bgv"):
        return
    hold = Path(f"{arguments[0]}.hold")

    def wait_after_read(frame, event, function):
        if event == "c_return" and function.__name__.startswith("read"):
            sys.setprofile(None)
            hold.write_text(str(os.getpid()))
            while hold.exists():
                time.sleep(0.01)

    if hold.exists():
        sys.setprofile(wait_after_read)


if __name__ == "__mp_main__":
    sys.addaudithook(_hold_readers)
elif __name__ == "__main__":
    from irlsp.cli import main

    globals()[sys.argv[1]]()
    sys.exit(main(["serve"]))
