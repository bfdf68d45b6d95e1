"""Writes docs/idioms.md from the entries in irlsp/idioms: `python -m scripts.idioms_page`."""

import re
import textwrap
from pathlib import Path

from irlsp.grouping import grouped
from irlsp.idioms import all_idioms

PAGE = Path(__file__).parent.parent / "docs" / "idioms.md"

_LANGUAGES = {
    "java": "Java",
    "kotlin": "Kotlin",
    "javascript": "JavaScript",
    "python": "Python",
    "ruby": "Ruby",
}
_INTRODUCTION = """\
<!-- Made from irlsp/idioms by `python -m scripts.idioms_page`. Edit the entries, not this page. -->

# Idioms

These are the well-known ways to allocate that irlsp recognises. A finding that is one of them gives the fix
below as its advice, and has its name as `idiom` in the JSON. Java's idioms also hold in Kotlin, where it
calls the JDK.

Where a fix has a condition, irlsp can't see whether it holds, so check it first. The tests run each pair of
programs, and require that the second gives the same result and allocates less. In them, `keep` stores its
argument in a field, and names such as `WORDS` and `LINES` are sample data. You can [add an
idiom](architecture.md#adding-an-idiom).
"""


def page():
    by_language = {each[0].language: each for each in grouped(all_idioms(), lambda idiom: idiom.language)}
    contents, parts = ["| Language | Topics |", "|---|---|"], []
    for language in sorted(by_language, key=list(_LANGUAGES).index):
        topics = grouped(
            sorted(by_language[language], key=lambda idiom: idiom.topic), lambda idiom: idiom.topic
        )
        links = []
        for idioms in topics:
            heading = f"{_LANGUAGES[language]}: {idioms[0].topic}"
            links.append(f"[{idioms[0].topic}](#{_anchor(heading)})")
            parts += [f"## {heading}\n", *map(_section, idioms)]
        contents.append(f"| {_LANGUAGES[language]} | {', '.join(links)} |")
    return "\n".join([_INTRODUCTION, *contents, "", *parts])


def _anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _section(idiom):
    words = textwrap.fill(f"{idiom.why} {idiom.fix}", 120, break_on_hyphens=False, break_long_words=False)
    comment = "#" if idiom.language in ("python", "ruby") else "//"
    code = f"{comment} before\n{idiom.before}\n{comment} after\n{idiom.after}"
    # The page is for looking up advice, so the programs start folded.
    summary = f"<summary><code>{idiom.name}</code></summary>"
    example = f"<details>{summary}\n\n```{idiom.language}\n{code}```\n\n</details>\n"
    return f"### {idiom.title}\n\n{words}\n\n{example}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
