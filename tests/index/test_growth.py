"""The pace of the looks at a running VM's log, on a clock of the test's own."""

import pytest

from irlsp.index.growth import Growth


def looks(megabytes_at, seconds):
    """The time and the size of each look that finds something new."""
    found, growth = [(0, 0)], Growth(0, 0)
    for now in (tick / 10 for tick in range(10 * seconds)):
        megabytes = megabytes_at(now)
        if growth.is_due(megabytes, now) and megabytes != found[-1][1]:
            found.append((now, megabytes))
            growth = Growth(megabytes, now)
    return found[1:]


def test_a_small_log_is_followed_within_a_second():
    assert looks(lambda now: min(now, 3), 60)[-1][0] <= 4


def test_what_a_small_log_gains_after_a_pause_is_read_at_once():
    assert looks(lambda now: 3 if now < 20 else 3.1, 60) == [(0, 3), (20, 3.1)]


@pytest.mark.parametrize("seconds", [30, 120, 500])
def test_the_looks_at_a_large_log_cost_less_than_the_whole_however_long_it_takes(seconds):
    sizes = [megabytes for _, megabytes in looks(lambda now: 100 * now / seconds, seconds)]
    assert 10 < max(sizes) <= 20
    assert sum(sizes) < 100


def test_a_large_log_is_read_once_it_has_calmed_down():
    now, megabytes = looks(lambda now: min(5 * now, 100) + now / 100, 120)[-1]
    assert megabytes > 100
    assert now < 60
