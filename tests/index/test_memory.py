"""A command keeps the collector off, and must still let go of each dump's graphs."""

import gc

from irlsp.compilers import open_dump
from irlsp.formats.bgv.nodes import RawGraph
from irlsp.index.reading import collector_paused
from tests.paths import EXAMPLES


def graphs():
    return sum(isinstance(each, RawGraph) for each in gc.get_objects())


def test_no_graph_outlives_the_reading_of_its_dump():
    gc.collect()
    gc.disable()
    try:
        before = graphs()
        with collector_paused():
            assert open_dump(min((EXAMPLES / "java" / "graal_dumps").iterdir())).summarize().compilations
        assert graphs() == before
    finally:
        gc.enable()
