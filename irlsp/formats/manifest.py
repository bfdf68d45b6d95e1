"""A jar's manifest."""

import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

NAME = "META-INF/MANIFEST.MF"


def class_path(manifest: bytes, jar: Path) -> list[str]:
    """The folders and jars that it adds to the class path."""
    # Lines are wrapped by bytes, even in the middle of a character.
    named = re.search(rb"(?m)^Class-Path:(.*)", re.sub(rb"\r?\n ", b"", manifest))
    if not named:
        return []
    from urllib.request import url2pathname  # slow to import

    urls = (urljoin(jar.absolute().as_uri(), url) for url in named[1].decode(errors="replace").split())
    return [url2pathname(urlsplit(url).path) for url in urls]
