"""Whether the readers of binary files were compiled, and what to say where that matters."""

from collections.abc import Mapping

from irlsp.formats.bgv import scanner

LARGE_BYTES = 2**24
_PACKED = 8
"""About how much larger a gzipped dump is unpacked."""
_SLOW = (
    "These dumps are large, and irlsp was installed without a C compiler, so it reads them slowly. "
    "Install a C compiler, and then install or set up irlsp again."
)


def are_compiled() -> bool:
    return not scanner.__file__.endswith(".py")


def slowness(sizes: Mapping[str, int]) -> list[str]:
    """`sizes` are by path."""
    binary = (path for path in sizes if path.removesuffix(".gz").endswith((".bgv", ".jfr")))
    if are_compiled() or sum(sizes[path] * _PACKED ** path.endswith(".gz") for path in binary) < LARGE_BYTES:
        return []
    return [_SLOW]
