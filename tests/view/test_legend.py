"""Fills that one legend may hold must be easy to tell apart."""

import math
import re
from itertools import combinations

import pytest

from irlsp.view.assets import asset

HEATS = {"cold", "rare", "usual", "hot", "hottest"}
ROLES = {"control", "effect", "call", "guard", "data"}
CLEARLY_DIFFERENT = 12
"""In CIELAB, where about 2 can just be seen."""


def lab(colour):
    linear = [((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(colour[1:])]
    rows = (0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728)
    shares = (sum(weight * part for weight, part in zip(row, linear, strict=True)) for row in rows)
    x, y, z = (share ** (1 / 3) if share > 0.008856 else 7.787 * share + 16 / 116 for share in shares)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


@pytest.mark.parametrize("theme", range(3))
def test_no_two_keys_look_alike(theme):
    colours = dict(re.findall(r"(--[\w-]+): (#\w+)", asset("themes.css").split("}")[theme]))
    swatches = re.findall(r"\.swatch\.([\w-]+) \.body \{ fill: var\((.*?)\)", asset("picture.css"))
    # What is removed is struck through.
    fills = {key: lab(colours[name]) for key, name in swatches if key != "removed"}
    assert fills.keys() > HEATS | ROLES
    pairs = {pair for absent in (HEATS, ROLES) for pair in combinations(sorted(fills.keys() - absent), 2)}
    assert [pair for pair in pairs if math.dist(*map(fills.get, pair)) < CLEARLY_DIFFERENT] == []
