"""Where in a program a node came from, as the dump says it."""

import re

from msgspec import Struct

REGEX = "regex"
"""The language of Truffle's regular expressions."""


class Method(Struct, frozen=True, array_like=True, gc=False):
    holder: str
    """The binary name with dots: `demo.geo.Shape$Arc`."""
    name: str
    descriptor: str = ""
    """`(IJ)Ljava/lang/Object;`, or empty where the dump has none."""

    def __str__(self) -> str:
        parameters = ", ".join(simple_name(type_) for type_ in parameter_types(self.descriptor))
        return f"{self.qualified_name}({parameters})"

    @property
    def qualified_name(self) -> str:
        """As `Site.subject` names a callee."""
        return f"{self.holder}.{self.name}"

    @property
    def short_name(self) -> str:
        return f"{simple_name(self.holder)}.{self.name}"


Chain = tuple[tuple[Method, int], ...]
"""Methods and their bytecode indexes, innermost first."""


class HostFrame(Struct, frozen=True, array_like=True, gc=False, tag="host"):
    """A place in JVM bytecode: the user's Java, or the interpreter of a Truffle language."""

    method: Method
    bci: int = -1
    file: str | None = None
    """A bare file name; the package is the holder's."""
    line: int | None = None


class Span(Struct, frozen=True, array_like=True, gc=False, order=True):
    """Lines and columns start at 1, columns count code points, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class GuestFrame(Struct, frozen=True, array_like=True, gc=False, tag="guest"):
    """A source section of a Truffle guest program."""

    uri: str
    language: str
    line: int
    start: int
    end: int
    """`start` and `end` count from the start of the file, in the language's own units."""
    whole_function: bool = False
    """The section is a function's, and so says nothing of the expression."""
    expression: Span | None = None
    """The expression inside such a section, where a bytecode index gave it."""

    @property
    def is_blank(self) -> bool:
        """Truffle writes line 1 and no offsets for a section that it does not have."""
        return self.end == 0 and self.line <= 1

    @property
    def is_built_in(self) -> bool:
        """Truffle compiles each regular expression as a function, whose source is the pattern."""
        return self.language == REGEX or self.uri == "<builtin>"

    @property
    def names_expression(self) -> bool:
        return self.expression is not None or not self.whole_function


Frame = HostFrame | GuestFrame


class Position(Struct, frozen=True, array_like=True, gc=False):
    """The inlining chains of one node, innermost first. Plain Java has no guest frames."""

    host: tuple[HostFrame, ...] = ()
    guest: tuple[GuestFrame, ...] = ()


class SourceText(Struct, frozen=True, array_like=True, gc=False):
    """A function's text as it was compiled."""

    section: GuestFrame
    text: str
    """As the dump prints it: a line feed is a backslash and `n`, and nothing else is escaped."""


NOWHERE = Position()

PRIMITIVES = {
    "Z": "boolean",
    "B": "byte",
    "C": "char",
    "S": "short",
    "I": "int",
    "J": "long",
    "F": "float",
    "D": "double",
    "V": "void",
}

_PACKAGE = re.compile(r"\b(?:[a-z][a-z0-9_]*\.)+(?=[A-Z])")
_RESERVED_PACKAGES = ("java.", "jdk.")
_JDK_PACKAGES = (*_RESERVED_PACKAGES, "javax.", "sun.", "com.sun.")


def in_jdk(holder: str) -> bool:
    """By its name. Where its class file or its source is known, that is a better guide."""
    return holder.startswith(_JDK_PACKAGES)


def only_in_jdk(holder: str) -> bool:
    """Programs and libraries have classes under `javax`, `sun` and `com.sun` too."""
    return holder.startswith(_RESERVED_PACKAGES)


def simple_name(java_name: str) -> str:
    """`demo.geo.Shape$Arc[]` gives `Shape.Arc[]`."""
    name = java_name.rpartition(".")[2]
    outer, dollar, inner = name.rpartition("$")
    is_member = inner[:1].isalpha() and not inner[0].islower()  # many scripts have no capitals
    return f"{simple_name(outer)}.{inner}" if outer and dollar and is_member else name


def without_packages(text: str) -> str:
    return _PACKAGE.sub("", text)


def type_name(descriptor: str) -> str:
    """`[Ljava/lang/String;` gives `java.lang.String[]`."""
    element = descriptor.lstrip("[")
    name = PRIMITIVES.get(element) or element.removeprefix("L").removesuffix(";").replace("/", ".")
    return name + "[]" * (len(descriptor) - len(element))


def return_type(descriptor: str) -> str:
    return type_name(descriptor.rpartition(")")[2] or "V")


def parameter_types(descriptor: str) -> list[str]:
    text = descriptor[1:].partition(")")[0]
    types = []
    start = at = 0
    while at < len(text):
        if text[at] == "L":
            at = max(text.find(";", at), at)
        at += 1
        if text[at - 1] != "[":
            types.append(type_name(text[start:at]))
            start = at
    return types
