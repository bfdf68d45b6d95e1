"""Runs the commands in the manual's `console` blocks, and follows its links.

A command must exit 0, unless its line ends in `# exits N`, and must print the lines that are shown under it.
In those lines `...` stands for any text.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from urllib.parse import unquote

import pytest

from tests.paths import DATA, EXAMPLES, ROOT
from tests.tools import program

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
COMMAND = re.compile(r"^ *\$ ((?:.*\\\n)*.*)\n((?:(?! *\$ ).*\n)*)", re.M)


def commands(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [found for language, block in blocks if language == "console" for found in COMMAND.findall(block)]


def squeezed(text):
    return " ".join(text.split())


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_manual_shows_commands():
    assert any(map(commands, PAGES.values()))


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if commands(page)])
def test_commands_do_what_the_page_shows(name, tmp_path):
    for folder in (EXAMPLES, DATA):
        shutil.copytree(folder, tmp_path / folder.relative_to(ROOT), ignore=shutil.ignore_patterns(".irlsp"))
    env = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    for command, shown in commands(PAGES[name]):
        shell = [program("bash"), "-o", "pipefail", "-c", command]
        done = subprocess.run(
            shell, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8", check=False
        )
        printed = done.stdout + done.stderr
        exits = re.search(r"# exits (\d+)$", command)
        assert done.returncode == (int(exits[1]) if exits else 0), f"$ {command}\n{printed}"
        for line in shown.splitlines():
            pattern = ".*".join(re.escape(squeezed(part)) for part in line.split("..."))
            assert re.search(pattern, squeezed(printed)), f"$ {command}\nlacks: {line}\n{printed}"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", prose(page))):
        target = page.parent / unquote(path) if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
