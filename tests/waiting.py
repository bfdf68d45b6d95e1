"""Tests wait on conditions, and give up only after far longer than a busy machine needs."""

import time

PATIENCE_SECONDS = 240


def wait_until(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result
