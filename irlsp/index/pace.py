"""Keeps a repeated job to a share of one core, however large the workspace is."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Pace:
    def __init__(self) -> None:
        self._finished = -float("inf")
        self._cost = 0.0

    def due(self, least_seconds: float, share: float) -> bool:
        return time.monotonic() - self._finished >= max(least_seconds, self._cost / share)

    @contextmanager
    def timed(self) -> Iterator[None]:
        started = time.thread_time()
        yield
        self._cost, self._finished = time.thread_time() - started, time.monotonic()
