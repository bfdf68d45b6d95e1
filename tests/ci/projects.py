"""Writes expectations and edits into a copy of an example."""

CASES = "src/demo/Cases.java"


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def expect(root, method, expectation, file=CASES):
    """On the method's first line, so that no line moves."""
    lines = (root / file).read_text(encoding="utf-8").split("\n")
    at = next(at for at, line in enumerate(lines) if "static" in line and f" {method}(" in line)
    lines[at] += f" // irlsp: expect {expectation}"
    (root / file).write_text("\n".join(lines), encoding="utf-8")
