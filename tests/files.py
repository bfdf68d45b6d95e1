"""Fills a test's folder: with a shipped example, a real dump, or given texts."""

import gzip
import shutil

from tests.paths import EXAMPLES


def example(name, folder, dumps=True):
    ignored = shutil.ignore_patterns(".irlsp", *([] if dumps else ["graal_dumps"]))
    shutil.copytree(EXAMPLES / name, folder, ignore=ignored, dirs_exist_ok=True)
    return folder.resolve()


def dump_of(method):
    """Graal's dump of one method of `demo.Cases`."""
    (packed,) = (EXAMPLES / "java" / "graal_dumps").glob(f"HotSpotCompilation-*.{method}(*")
    return packed


def java_dump(method):
    return gzip.decompress(dump_of(method).read_bytes())


def put(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


def write(root, files):
    for name, content in files.items():
        put(root / name, content if isinstance(content, bytes) else content.encode())
