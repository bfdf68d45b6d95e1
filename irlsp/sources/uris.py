"""What a guest program's URI says, on whichever machine it was written."""

import posixpath
import re
from urllib.parse import unquote

# Folders of a language's own library, and of installed packages.
_LIBRARY = re.compile(
    r"""(?:^|/)(?:
        site-packages | dist-packages | node_modules
      | lib/(?:python|graalpy)\d+\.\d+ | lib-python | lib-graalpython | python-home | graalpy[^/]*/Lib
      | lib/(?:mri|truffle) | main/ruby/truffleruby | ruby-home | gems/[^/]+-\d[^/]* | bundler/gems
      | languages/(?:python|ruby|js|nodejs)/lib
    )/""",
    re.VERBOSE,
)
# Names of code that has no file: `<internal>`, `<frozen abc>`, `(core)`, `resource:/truffleruby/...`.
_BUILT_IN = re.compile(r"(?:^|/)(?:<.*>|\([^/]*\))$|^<internal:|^(?:resource|node|internal):")


def dump_path(uri: str) -> str:
    """The path, with slashes and without `..` inside: `/src/a.py`, `C:/src/a.py`, `../a.rb`."""
    scheme, _, rest = uri.partition(":")
    if scheme == "truffle":
        path = unquote(rest.partition("/")[2])
    elif scheme == "file":
        path = unquote(re.sub(r"^//(?:localhost)?(?=/)", "", rest))
    elif "://" in uri or scheme == "jar":
        return unquote(uri)
    else:
        path = unquote(uri)
    return plain_path(path)


def plain_path(path: str) -> str:
    slashed = re.sub(r"^/?([A-Za-z]):(?=/|$)", lambda drive: f"{drive[1].upper()}:", path.replace("\\", "/"))
    return posixpath.normpath(slashed) if slashed else ""


def in_library(path: str) -> bool:
    return bool(_LIBRARY.search(path))


def is_built_in(path: str) -> bool:
    return not path or bool(_BUILT_IN.search(path))
