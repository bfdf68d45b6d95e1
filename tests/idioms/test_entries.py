"""What holds of every entry, in any language."""

import re

import pytest
from msgspec.structs import asdict

from irlsp.idioms import all_idioms, pattern, read_idiom
from scripts import idioms_page


def test_the_manuals_page_is_current():
    written = idioms_page.PAGE.read_text(encoding="utf-8")
    assert written == idioms_page.page(), "Run `python -m scripts.idioms_page`."


def test_each_sign_asks_for_something_in_valid_patterns():
    for idiom in all_idioms():
        assert idiom.when, idiom.name
        for sign in idiom.when + idiom.unless:
            asked = [pattern(each) for each in asdict(sign).values() if each and isinstance(each, str)]
            assert asked or sign.in_loop is not None, idiom.name


def test_each_entry_is_worded_in_sentences():
    for idiom in all_idioms():
        assert re.fullmatch(r"[A-Z`].*\.", idiom.why) and re.fullmatch(r"[A-Z`].*\.", idiom.fix), idiom.name


def test_a_misspelt_field_is_refused_with_its_file(tmp_path):
    entry = tmp_path / "typo.toml"
    entry.write_text(
        "".join(f'{each} = "x"\n' for each in ("title", "topic", "why", "fix", "before", "after"))
    )
    with entry.open("a") as file:
        file.write('[[when]]\ncall = "x"\n')
    with pytest.raises(ValueError, match=r"typo\.toml.*`call`"):
        read_idiom(entry)
