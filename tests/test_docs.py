"""Runs the commands in the manual's `console` blocks, and follows its links.

A command must exit 0, unless its line ends in `# exits N`, and must print the lines that are shown under it.
In those lines `...` stands for any text. The walk-throughs run real JVMs, so their figures may differ, and
their `diff` blocks are applied.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from urllib.parse import unquote

import pytest

from tests.paths import DATA, EXAMPLES, ROOT
from tests.tools import jdk, program

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
FIGURE = re.compile(r"[\d.,]*\d(?= ?([kMG]B|%|s\)|samples|times|findings))( [kMG]B)?")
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


def is_live(name):
    return name.endswith("-walkthrough.md")


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.live] * is_live(name))
        for name, page in PAGES.items()
        if commands(page)
    ],
)
def test_commands_do_what_the_page_shows(name, tmp_path):
    for origin in (EXAMPLES, DATA):
        shutil.copytree(origin, tmp_path / origin.relative_to(ROOT), ignore=shutil.ignore_patterns(".irlsp"))
    programs = [sysconfig.get_path("scripts"), *([str(jdk(25).parent)] if is_live(name) else [])]
    env, folder = os.environ | {"PATH": os.pathsep.join([*programs, os.environ["PATH"]])}, tmp_path
    for language, block in BLOCK.findall(PAGES[name].read_text(encoding="utf-8")):
        if language == "diff" and is_live(name):
            apply(block, folder)
        for command, shown in COMMAND.findall(block) if language == "console" else ():
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
            else:
                run(command, shown, any_number=is_live(name), cwd=folder, env=env)


def apply(diff, folder):
    old_name, _, changes = diff.split("\n", 2)
    file = folder / old_name.removeprefix("--- ")
    for hunk in changes.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != other) for other in "+-")
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))


def run(command, shown, *, any_number, **options):
    shell = [program("bash"), "-o", "pipefail", "-c", command]
    done = subprocess.run(shell, capture_output=True, encoding="utf-8", check=False, **options)
    printed = done.stdout + done.stderr
    exits = re.search(r"# exits (\d+)$", command)
    assert done.returncode == (int(exits[1]) if exits else 0), f"$ {command}\n{printed}"
    plain = (lambda text: FIGURE.sub("N", squeezed(text))) if any_number else squeezed
    for line in shown.splitlines():
        pattern = ".*".join(re.escape(plain(part)) for part in line.split("..."))
        assert re.search(pattern, plain(printed)), f"$ {command}\nlacks: {line}\n{printed}"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", prose(page))):
        target = page.parent / unquote(path) if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
