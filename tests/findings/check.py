"""Builds summaries by hand, over small sources, and runs the analysis on them."""

import itertools

from irlsp.findings.analysis import analyse
from irlsp.ir.frames import GuestFrame, HostFrame, Method, Position
from irlsp.ir.sites import Compilation, Compiler, Kind, Run, Site, Summary
from irlsp.results.current import Results
from irlsp.results.newest import Newest
from irlsp.runs.contents import runs_in
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources
from tests.files import write

JAVA = """\
package app;

class Cart {
    static Object last;

    Item add(int price) {
        Item item = new Item(price);
        last = item;
        return item;
    }

    int total(java.util.List<Integer> prices, Item item, int n) {
        prices.add(n);
        synchronized (item) { n++; }
        for (int i = 0; i < n; i++) n += item.price();
        return n;
    }

    void buy() { add(1); }
    void browse() { add(2); }
    void peek() { add(3); }
}
"""
GUEST = """\
function step(p) {
  const v = new Vec(p);
  last[0] = v;
  return next(v.x);
}
function loop() { step(1); }
"""
INTERPRETER = """\
package lang;

class NewNode {
    Object execute() {
        return new Instance();
    }
}
"""
FILES = {"src/app/Cart.java": JAVA, "main.js": GUEST}
WITH_INTERPRETER = FILES | {"src/lang/NewNode.java": INTERPRETER}

_DESCRIPTORS = {
    "lambda$add$0": "(Ljava/lang/String;)Ljava/util/List;",
    "add": "(I)Lapp/Item;",
    "total": "(Ljava/util/List;Lapp/Item;I)I",
}
_ids = itertools.count(1)


def java(name, line=None, bci=0):
    return HostFrame(Method("app.Cart", name, _DESCRIPTORS.get(name, "()V")), bci, "Cart.java", line)


def foreign(holder, name, line=100):
    return HostFrame(Method(holder, name, "()V"), 0, holder.rpartition(".")[2] + ".java", line)


def guest(text, source=GUEST, **fields):
    start = source.index(text)
    line = source.count("\n", 0, start) + 1
    return GuestFrame("file:///ran/here/main.js", "js", line, start, start + len(text), **fields)


STEP = guest(GUEST[: GUEST.index("\nfunction loop")], whole_function=True)
LOOP = guest("function loop() { step(1); }", whole_function=True)
NEW_NODE = HostFrame(Method("lang.NewNode", "execute", "()Ljava/lang/Object;"), 0, "NewNode.java", 5)


def at(*frames):
    return Position(
        tuple(each for each in frames if isinstance(each, HostFrame)),
        tuple(each for each in frames if isinstance(each, GuestFrame)),
    )


def site(kind, subject, *frames, frequency=1.0, **fields):
    return Site(kind, at(*frames), subject, frequency, **fields)


def new_item(*callers, **fields):
    return site(Kind.ALLOCATION, "app.Item", java("add", 7), *callers, **{"size": 16} | fields)


def new_vec(*callers, **fields):
    frames = (guest("new Vec(p)"), *callers, NEW_NODE)
    return site(Kind.ALLOCATION, "lang.Instance", *frames, **{"size": 56} | fields)


def compiled(function, *sites, run="run", **fields):
    """Each is newer than those made before it."""
    number = next(_ids)
    if isinstance(function, HostFrame):
        defaults = {"compiler": Compiler.GRAAL, "name": str(function.method)}
    else:
        defaults = {"compiler": Compiler.TRUFFLE, "name": "loop" if function == LOOP else "step"}
    run = Run(run) if isinstance(run, str) else run
    defaults |= {"unit": 0, "id": number, "time": number, "run": run, "function": function, "sites": sites}
    return Compilation(**defaults | fields)


def analysis_of(root, *compilations, files=FILES, events=(), profile=None, **settings):
    write(root, files)
    summaries = [Summary(f"{index}.bgv", (each,)) for index, each in enumerate(compilations)]
    summaries += [Summary("run.jfr", profile=profile)] if profile else []
    if events:
        summaries.append(Summary("truffle.trace", events=tuple(events)))
    chosen = Settings(**settings)
    sources = Sources(root.resolve(), chosen)
    analyses = [analyse(run, sources, chosen) for run in runs_in(summaries)]
    return Results(Newest(analyses, sources, has_dumps=bool(summaries)), sources, chosen)


def hints_of(results):
    return [hint for file in results.files for hint in results.hints_in(file)]


def check(root, compilations, expected, **options):
    """Holds all findings, worst first, against `FILE:LINE severity rule: message`. Returns them."""
    findings = analysis_of(root, *compilations, **options).findings
    assert [
        f"{each.place.name.rpartition('/')[2]}:{each.place.line} {each.severity} {each.rule}: {each.message}"
        for each in findings
    ] == expected
    return findings
