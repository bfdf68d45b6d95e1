"""Reads a set of files once, for a command."""

from collections.abc import Callable

from irlsp.index.cache import Cache
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import Listing
from irlsp.index.entry import Entry

TICK_SECONDS = 0.1


def read_all(listing: Listing, classes: ClassPaths, on_progress: Callable[[int, int], None]) -> list[Entry]:
    """One entry a file, in the listing's order. Progress is in bytes, of the files that were not cached."""
    cache = Cache()
    entries = {path: entry for path in listing.files if (entry := cache.entry(path))}
    sizes = {
        path: status.st_size
        for path, status in listing.files.items()
        if path not in entries or not entries[path].is_current(classes.for_dump(path))
    }
    if sizes:
        entries |= _read(sizes, classes, cache, on_progress)
        cache.prune()
    return [entries[path] for path in listing.files]


def _read(
    sizes: dict[str, int],
    classes: ClassPaths,
    cache: Cache,
    on_progress: Callable[[int, int], None],
) -> dict[str, Entry]:
    from irlsp.index.pool import Pool  # with all in the cache, multiprocessing is not even imported

    # The largest go first, so that no core is left alone with one at the end.
    waiting = sorted(sizes, key=sizes.__getitem__)
    entries: dict[str, Entry] = {}
    done, total = 0, sum(sizes.values())
    pool = Pool(cache)
    try:
        while len(entries) < len(sizes):
            while waiting and pool.has_room_for(waiting[-1]):
                path = waiting.pop()
                pool.submit(path, classes.for_dump(path))
            for entry in pool.collect(TICK_SECONDS):
                entries[entry.path] = entry
                done += sizes[entry.path]
            on_progress(done, total)
    finally:
        pool.close()
    return entries
