"""A jar's manifest."""

import re

NAME = "META-INF/MANIFEST.MF"


def class_path(manifest: bytes) -> list[str]:
    """URLs, relative to the jar."""
    # Lines are wrapped by bytes, even in the middle of a character.
    named = re.search(rb"(?m)^Class-Path:(.*)", re.sub(rb"\r?\n ", b"", manifest))
    return named[1].decode(errors="replace").split() if named else []
