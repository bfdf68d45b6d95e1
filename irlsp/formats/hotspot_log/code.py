"""One `<print_nmethod>` of a log: a compilation's machine code, and the VM's comments on it.

A stock JDK prints rows of hexadecimal, and one that has the hsdis library prints instructions.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from irlsp.formats.classfile import java_text
from irlsp.formats.records import unescaped
from irlsp.ir.dump import DumpError

X86 = ("amd64", "x86_64", "x86")
WORD = 4
"""Hexadecimal is commented on in steps of this many bytes, wherever its instructions start."""

_ADDRESS = rb"0x([0-9a-f]{1,16})"
_RANGE = re.compile(rb"\n main code +\[%s,%s\]" % (_ADDRESS, _ADDRESS))
_LISTING = re.compile(rb"\n\[(MachCode|Disassembly)\]")
_ROW = re.compile(rb"\n *%s: ([^;\n]*)(;[^\n]*(?:\n +;[^\n]*)*)?|\n\[([A-Z][\w ]+)\]" % _ADDRESS)
_HEXADECIMAL = re.compile(rb"(?:[0-9a-f]{2}|[ |\r])*")
_WRITER = re.compile(rb"\r?\n<writer thread='(\d+)'/>\r?\n")
_FRAME = re.compile(rb"; - (?:\(reexecute\) )?([^\n]+)")
_PLACE = re.compile(r"(.*?)::(.*)@(-?\d{1,6})(?: \(line (\d{1,9})\))?")
_BYTECODE = re.compile(rb";\*([^{\r\n]*)")
_RELOCATION = re.compile(rb";   \{((?:optimized )?\w+) ?([^\r\n]*)\}")
_CALL = re.compile(rb";   \{((?:optimized )?virtual_call|static_call|runtime_call) ?([^\r\n]*)\}")
_OOP_MAP = b"OopMap"
# From one row's comment to the end of the next, if that has the map of a call's return address.
_RETURN = re.compile(rb"[^;]*; ImmutableOopMap[^\n]*((?:\n +;[^\n]*)*)")


class Place(Struct, frozen=True, gc=False):
    """One frame of an inlining chain. The VM prints no descriptor."""

    holder: str
    name: str
    bci: int
    """-1 on entering the method."""
    line: int | None


class Annotation(Struct, frozen=True, gc=False):
    """The comment on one instruction, or on one `WORD` of hexadecimal.

    A chain describes the code that ends there, back to the chain before. In hexadecimal it belongs to the
    instruction whose last byte is in the word, and a relocation to one whose first byte is.
    """

    address: int
    relocation: str = ""
    """`runtime_call`, `virtual_call`, `optimized virtual_call`, `static_call`, `metadata`, `oop`, `poll`."""
    target: str = ""
    """`_new_array_Java`, or `'java/lang/Integer'`. Calls of Java methods have none."""
    bytecode: str = ""
    """`invokestatic valueOf`."""
    chain: tuple[Place, ...] = ()
    """Innermost first."""
    safepoint: bool = False
    """The VM may stop here, so the chain is exact."""


class CodeCall(Struct, frozen=True, gc=False):
    """A call of a Java method, or of a routine of the VM that may stop the thread."""

    relocation: str
    target: str
    bytecode: str
    chain: tuple[Place, ...]


class Code(Struct, frozen=True):
    architecture: str
    """As the VM names it: `amd64`, `aarch64`. Empty where the log doesn't tell."""
    start: int
    data: bytes
    """From `start` on. Empty where the log has instructions."""
    instructions: tuple[tuple[int, str], ...]
    """Address and text. Empty where the log has hexadecimal."""
    sections: tuple[tuple[int, str], ...]
    """Address and name: `Verified Entry Point`, `Stub Code`, `Exception Handler`, `Deopt Handler Code`."""
    stubs: int
    """The address at which the method's own code ends, and its stubs and handlers start."""
    annotations: tuple[Annotation, ...]


def parse_code(record: bytes, architecture: str) -> Code:
    """Raises `DumpError` unless the code is whole."""
    text, is_hexadecimal, start, stubs = _listing(record)
    data = bytearray()
    instructions: list[tuple[int, str]] = []
    sections: list[tuple[int, str]] = []
    annotations: list[Annotation] = []
    opened: list[str] = []
    for digits, body, comment, section in _ROW.findall(text):
        if section:
            opened += [] if section.startswith(b"Constant Pool") else [section.decode()]
            continue
        address = int(digits, 16)
        if address < start:
            continue  # a constant
        sections += [(address, name) for name in opened]
        opened.clear()
        if comment and (annotation := _annotation(address, comment)) != Annotation(address):
            annotations.append(annotation)
        if not body.strip():
            continue
        if not is_hexadecimal:
            instructions.append((address, " ".join(_text(body).split())))
        elif address == start + len(data) and _HEXADECIMAL.fullmatch(body):
            data += bytes.fromhex(body.replace(b"|", b" ").decode())
        else:
            raise DumpError(f"its machine code is damaged at {address:#x}")
    if not instructions and start + len(data) < stubs:
        raise DumpError("its machine code is cut short")
    return Code(
        architecture, start, bytes(data), tuple(instructions), tuple(sections), stubs, tuple(annotations)
    )


def parse_calls(record: bytes, architecture: str) -> Iterator[CodeCall]:
    """Many times quicker than `parse_code`. Uncommon traps, which are most of the calls, are left out."""
    text, is_hexadecimal, _, _ = _listing(record)
    # On x86 a call starts in one word and ends in the next.
    is_split = is_hexadecimal and architecture in X86
    for call in _CALL.finditer(text):
        if call[2] == b"UncommonTrapBlob":
            continue
        if is_split:
            after = _RETURN.match(text, call.end())
            comment = after[1] if after else b""
        else:
            comment = text[text.rfind(b"\n  0x", 0, call.start()) : call.start()]
            comment = comment if _OOP_MAP in comment else b""
        if chain := _chain(comment):
            yield CodeCall(call[1].decode(), _text(call[2]), _bytecode(comment), chain)


def _listing(record: bytes) -> tuple[bytes, bool, int, int]:
    """The rows, whether they are hexadecimal, and the addresses of the code and its stubs."""
    if not record.startswith(b"<print_nmethod "):
        raise DumpError("the file has changed since it was opened")
    main = _RANGE.search(record)
    if main is None:
        raise DumpError("its machine code has no address")
    start, stubs = int(main[1], 16), int(main[2], 16)
    if b"<writer " in record:
        record = _of_one_thread(record, start, stubs)
    opening = _LISTING.search(record)
    end = record.find(b"\n[/%s]" % opening[1], opening.end()) if opening else -1
    if opening is None or end < 0:
        raise DumpError("its machine code is cut short")
    return record[opening.end() : end], opening[1] == b"MachCode", start, stubs


def _of_one_thread(record: bytes, start: int, stubs: int) -> bytes:
    """A safepoint lets other threads write, even within a line. Only its addresses tell the printing one."""
    first, *rest = _WRITER.split(record)
    parts = list(zip(rest[::2], rest[1::2], strict=True))
    own = next((thread for thread, part in parts if _goes_on(part, start, stubs)), None)
    if own is None:
        own = next((thread for thread, part in parts if b"\n[/" in part and not _RANGE.search(part)), None)
    resumed = (part for thread, part in parts if thread == own)
    return first + b"".join(b"\n" * bool(re.match(rb"  0x| {8,};|\[", part)) + part for part in resumed)


def _goes_on(part: bytes, start: int, stubs: int) -> bool:
    row = re.search(rb"(?m)^ *%s: " % _ADDRESS, part)
    return row is not None and start <= int(row[1], 16) <= stubs


def _annotation(address: int, comment: bytes) -> Annotation:
    relocation = _RELOCATION.search(comment)
    kind, target = (relocation[1].decode(), _text(relocation[2])) if relocation else ("", "")
    if kind == "no_reloc":
        kind = ""
    if target.startswith("("):
        target = target[1:].removesuffix(")")
    return Annotation(address, kind, target, _bytecode(comment), _chain(comment), _OOP_MAP in comment)


def _bytecode(comment: bytes) -> str:
    found = _BYTECODE.search(comment)
    return _text(found[1]) if found else ""


def _chain(comment: bytes) -> tuple[Place, ...]:
    return tuple(filter(None, map(_place, _FRAME.findall(comment))))


@lru_cache(maxsize=2**15)
def _place(frame: bytes) -> Place | None:
    found = _PLACE.fullmatch(_text(frame))
    if found is None:
        return None
    return Place(found[1], found[2], int(found[3]), int(found[4]) if found[4] else None)


@lru_cache(maxsize=2**12)
def _text(escaped: bytes) -> str:
    return unescaped(html.unescape(java_text(escaped))).strip()
