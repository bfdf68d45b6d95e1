"""Opens the real dumps that ship with the project."""

from functools import cache

from irlsp.compilers import open_dump
from irlsp.ir.sites import Tier
from tests.paths import DATA, EXAMPLES

JAVA = EXAMPLES / "java/graal_dumps"
JAVA_25 = DATA / "java/graal-25"
NO_POSITIONS = DATA / "java/graal-23-no-positions"
PYTHON = EXAMPLES / "python/graal_dumps"
JAVASCRIPT = EXAMPLES / "javascript/graal_dumps"
SHOP_JS = DATA / "guests/javascript"
SHOP_PY = DATA / "guests/python"
TINY = DATA / "tiny/dumps"


@cache
def compiled(folder):
    dumps = [open_dump(path) for path in sorted(folder.glob("*.bgv.gz"))]
    return [(dump, compilation) for dump in dumps for compilation in dump.summarize().compilations]


def find(folder, name):
    """The dump and the newest last-tier compilation of a function."""
    found = [
        (dump, each)
        for dump, each in compiled(folder)
        if each.name.partition("(")[0].rpartition(".")[2] == name and each.tier is Tier.LAST and not each.osr
    ]
    return max(found, key=lambda pair: pair[1].id)


def sites(folder, name, kind):
    return [site for site in find(folder, name)[1].sites if site.kind == kind and site.part_of is None]


def judged_graph(folder, name):
    dump, compilation = find(folder, name)
    return dump.graph(compilation.phase)
