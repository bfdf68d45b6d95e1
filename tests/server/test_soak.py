from benchmarks.soak import soak


def test_after_a_short_soak_the_diagnostics_equal_a_fresh_report(tmp_path):
    outcome = soak(tmp_path, cycles=20)
    assert len(outcome.reported) >= 3
    assert outcome.shown == outcome.reported
    assert not outcome.log
