"""When a compilation was, from the `date` of its group."""

import re
from datetime import UTC, datetime

from irlsp.compilers.graal.releases import LOCAL_DATE, UTC_DATE

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_OFFSET = re.compile(r"GMT([+-])(\d\d):(\d\d)")
_HOURS = {
    **{"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"JST": 9, "KST": 9, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PDT": -7},
}
"""The common names that have one meaning. BST, CDT, CST, IST and PST have several."""


def read_date(text: str) -> tuple[float, str]:
    """`Compilation.time` and `Compilation.unknown_zone`."""
    try:
        if numbers := UTC_DATE.fullmatch(text):
            *clock, milliseconds = map(int, numbers.groups())
            return _seconds(*clock) + milliseconds / 1000, ""
        if local := LOCAL_DATE.fullmatch(text):
            month, *rest, zone, year = local.groups()
            time = _seconds(int(year), _MONTHS.index(month) + 1, *map(int, rest))
            offset = _offset(zone)
            return (time, zone) if offset is None else (time - offset, "")
    except ValueError:
        pass
    return 0.0, ""


def _seconds(*fields: int) -> float:
    year, month, day, hour, minute, second = fields
    return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()


def _offset(zone: str) -> int | None:
    if given := _OFFSET.fullmatch(zone):
        return int(f"{given[1]}60") * (60 * int(given[2]) + int(given[3]))
    return 3600 * _HOURS[zone] if zone in _HOURS else None
