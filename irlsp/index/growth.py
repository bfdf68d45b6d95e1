"""When to look at a growing log again. Each look has its whole run analysed, so it costs by the size."""

SMALL_MEGABYTES, LARGE_MEGABYTES = 4, 20
"""A small log is always followed. Up to the second size, so is one that has doubled."""
SECONDS_PER_MEGABYTE = 0.25
"""The least time between two looks, and how long any other log must have been calm."""
CALM_GROWTH = 1.01
FREE_MEGABYTES, SECONDS_PER_FURTHER_MEGABYTE = 6, 4
"""These keep the looks at a large log to a small share of a core."""


class Growth:
    """Of a log since it was last read. Times are in seconds, of one clock."""

    def __init__(self, megabytes: float, now: float) -> None:
        further = (megabytes - FREE_MEGABYTES) * SECONDS_PER_FURTHER_MEGABYTE
        self._earliest = now + max(megabytes * SECONDS_PER_MEGABYTE, further)
        self._read = megabytes
        self._grew_to, self._grew_at = megabytes, now

    def is_due(self, megabytes: float, now: float) -> bool:
        if megabytes > self._grew_to * CALM_GROWTH:
            self._grew_to, self._grew_at = megabytes, now
        # While a log grows quickly, its analysis is outdated as soon as it ends.
        is_calm = now - self._grew_at >= megabytes * SECONDS_PER_MEGABYTE
        has_doubled = 2 * self._read <= megabytes <= LARGE_MEGABYTES
        return now >= self._earliest and (megabytes <= SMALL_MEGABYTES or has_doubled or is_calm)
