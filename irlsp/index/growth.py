"""When to look at a growing log again. Each look has its whole run analysed, so it costs by the size."""

SMALL_MEGABYTES = 6
SMALL_SECONDS, SECONDS_ABOVE = 0.25, 4
"""The pause for each megabyte of a small log, and for each above that size."""
LARGE_MEGABYTES = 24
CALM_SECONDS, CALM_GROWTH = 10, 1.01
"""A large log also has to grow by less than this in that time, or its analysis is soon outdated."""


class Growth:
    """Of a log since it was last read. Times are in seconds, of one clock."""

    def __init__(self, megabytes: float, now: float) -> None:
        self._earliest = now + max(megabytes * SMALL_SECONDS, (megabytes - SMALL_MEGABYTES) * SECONDS_ABOVE)
        self._grew_to, self._grew_at = megabytes, now

    def is_due(self, megabytes: float, now: float) -> bool:
        if megabytes > self._grew_to * CALM_GROWTH:
            self._grew_to, self._grew_at = megabytes, now
        is_calm = now - self._grew_at >= CALM_SECONDS
        return now >= self._earliest and (megabytes <= LARGE_MEGABYTES or is_calm)
