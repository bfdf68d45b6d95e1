"""The limits on a method's size that a VM's arguments choose."""

from collections.abc import Iterable

from irlsp.formats.layouts import flags_of
from irlsp.ir.method_sizes import HUGE_METHOD, Limits

_KNOWN_PROCESSORS = ("amd64", "x86", "aarch64")
_MORE_CODE = 16
"""The release that raised InlineSmallCode on x86."""
_FORGETS_HUGE_METHODS = range(17, 26)
"""Without tiers, these releases compile a method of any size."""


def from_arguments(arguments: Iterable[str], release: int, processor: str = "") -> Limits:
    flags = flags_of(arguments)
    tiered = flags.get("TieredCompilation") != "-" and "high-only" not in flags.get("CompilationMode", "")

    def limit(name: str, default: int) -> int | None:
        given = flags.get(name)
        if given is None:
            return default if processor in _KNOWN_PROCESSORS else None
        return int(given) if given.isascii() and given.isdigit() and len(given) < 10 else None

    code = 2500 if release >= _MORE_CODE or processor == "aarch64" else 2000
    any_size = flags.get("DontCompileHugeMethods") == "-" or (not tiered and release in _FORGETS_HUGE_METHODS)
    return Limits(
        seldom_inlined=limit("MaxInlineSize", 35),
        inlined=limit("FreqInlineSize", 325),
        compiled=None if any_size else HUGE_METHOD,
        machine_code=limit("InlineSmallCode", code if tiered else 1000),
    )
