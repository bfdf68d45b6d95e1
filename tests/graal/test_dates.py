"""The dates of Graal's dumps, in the zones and formats that it writes."""

import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.compilers import open_dump
from irlsp.compilers.graal.dates import read_date
from irlsp.runs.vms import regroup
from tests.files import java_dump, put

NOON = datetime(2026, 7, 4, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("Sat Jul 04 12:00:00 UTC 2026", (NOON, "")),
        ("Sat Jul 04 14:00:00 CEST 2026", (NOON, "")),
        ("Sat Jul 04 08:00:00 EDT 2026", (NOON, "")),
        ("Sat Jul 04 08:30:00 GMT-03:30 2026", (NOON, "")),
        ("Sat Jul 04 20:00:00 CST 2026", (NOON + 8 * 3600, "CST")),
        ("2026.07.04.12.00.00.250", (NOON + 0.25, "")),
        ("2026.13.04.12.00.00.250", (0, "")),
        ("None", (0, "")),
    ],
)
def test_dates(date, expected):
    assert read_date(date) == expected


@given(
    st.from_regex(r"\w{3} (Jul|\w{3}) \d\d \d\d:\d\d:\d\d \S+ \d{4}|\d{4}(\.\d\d){5}\.\d{3}", fullmatch=True)
)
def test_any_date_is_read_or_counts_as_none(date):
    seconds, zone = read_date(date)
    assert zone in date
    assert seconds or not zone


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="lacks a way to change the time zone")
def test_a_dump_made_by_hand_in_an_ambiguous_zone_is_taken_to_be_from_here(tmp_path):
    def time_of(content):
        (summary,) = regroup([open_dump(put(tmp_path / "a.bgv", content)).summarize()])
        return summary.compilations[0].time

    content = java_dump("escapes")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "IST-5:30")
            time.tzset()
            assert time_of(content) - time_of(content.replace(b" UTC ", b" IST ")) == 5.5 * 3600
    finally:
        time.tzset()
