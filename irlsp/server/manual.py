"""The section of the manual that a diagnostic links to, as a page of its own.

Editors open a link to a Markdown file as text, and at its first line.
"""

import os
import re
import zlib
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import Path

import irlsp
from irlsp.index.cache import Cache

ENDING = ".irlsp.html"
"""The VS Code extension shows such files rendered."""

_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>irlsp: {title}</title>
<style>
html {{ color-scheme: light dark; }}
html:has(.vscode-light) {{ color-scheme: light; }}
html:has(.vscode-dark) {{ color-scheme: dark; }}
body {{ max-width: 50em; margin: 0 auto; padding: 1em 2em; font: 14px/1.6 system-ui, sans-serif; }}
pre {{ padding: 1em; overflow: auto; background: #8882; }}
pre code {{ padding: 0; background: none; color: inherit; }}
table {{ border-collapse: collapse; }}
td, th {{ padding: 0.3em 0.8em; border: 1px solid #8886; text-align: left; }}
</style>
{body}"""
_LINK_WITHIN_MANUAL = re.compile(r'<a href="(?!https://)[^>]*>(.*?)</a>', re.DOTALL)


def rule_link(rule: str) -> str:
    return section_link("rules.md", rule)


def section_link(page: str, heading: str) -> str:
    """Where the cache can't be written, the link is to the Markdown."""
    file, uri, html = _rendered(page, heading)
    if not file.exists():
        draft = file.with_suffix(f".{os.getpid()}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(html, encoding="utf-8")
            draft.replace(file)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            return f"{_source(page).as_uri()}#{heading}"
    return uri


@cache
def _rendered(page: str, heading: str) -> tuple[Path, str, str]:
    from markdown_it import MarkdownIt  # slow to load

    text = _source(page).read_text(encoding="utf-8")
    section = re.search(rf"^## {re.escape(heading)}\n.*?(?=^## |\Z)", text, re.M | re.S | re.I)
    body = MarkdownIt("js-default").render(section[0] if section else text)
    # The other pages are not installed.
    html = _PAGE.format(title=escape(heading), body=_LINK_WITHIN_MANUAL.sub(r"\1", body))
    file = Cache().folder.with_name("manual") / f"{zlib.crc32(html.encode()):08x}" / f"{heading}{ENDING}"
    return file, file.as_uri(), html


def _source(page: str) -> Path:
    """An installed package carries the manual; a checkout has it beside the package."""
    package = Path(irlsp.__file__).parent
    return (package if (package / "docs").is_dir() else package.parent) / "docs" / page
