"""Which of the user's files a frame means."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from irlsp.ir.frames import HostFrame, in_jdk
from irlsp.ir.hidden_classes import is_hidden
from irlsp.sources import uris
from irlsp.sources.folders import Folders, fold
from irlsp.sources.text import Text

# Libraries, unless the user has their sources: a language's implementer does.
_RUNTIME_PACKAGES = (
    "com.oracle.truffle.",
    "com.oracle.graal.",
    "com.oracle.svm.",
    "org.graalvm.",
    "org.truffleruby.",
    "org.openjdk.jmh.",
    "kotlin.",
    "scala.",
)
_BUILD_FOLDERS = {"build", "target", "out", "bin", "dist"}
_CASE_CLASS = re.compile(r"\bcase\s+class\b")
_LOMBOK_METHOD = re.compile(r"with[A-Z]\w*|builder|toBuilder|of|toString|equals|hashCode")
# Comments and strings are matched only to pass over them. One that is not closed must match too, or each
# would be scanned to the end again.
_PACKAGE = re.compile(
    r'//[^\r\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:[^"\\\r\n]|\\.)*+"?'
    r"|(?<![\w.$`])package\s+(?:object\s+)?([\w`$]+(?:\s*\.\s*[\w`$]+)*)",
    re.DOTALL,
)


class Candidates(Struct, frozen=True, gc=False):
    path: str
    """As the dump has it."""
    files: tuple[Path, ...] = ()
    """Those that fit the path equally well."""
    library: bool = False
    doubtful: bool = False
    """The files are in other folders than the path says, so they may only share its name."""


def is_generated(frame: HostFrame) -> bool:
    """A lambda's or a switch's hidden class, or an enum's `values()`: their work is their caller's."""
    holder, name, descriptor = frame.method.holder, frame.method.name, frame.method.descriptor
    return is_hidden(holder) or (name == "values" and descriptor == f"()[L{holder.replace('.', '/')};")


def may_be_compiler_written(frame: HostFrame) -> bool:
    """Or one of the like methods that Lombok adds to a Java class."""
    method = frame.method
    if (frame.file or "").endswith(".scala"):
        return method.name in ("apply", "copy")
    return method.holder.endswith("Builder") or _LOMBOK_METHOD.fullmatch(method.name) is not None


def is_compiler_written(frame: HostFrame, text: Text | None) -> bool:
    """The compiler writes these itself, so their work is their caller's."""
    if text is None:
        return False
    name = re.escape(frame.method.name)
    if (frame.file or "").endswith(".scala"):  # They have the line of the class.
        line = text.line(frame.line or 0)
        return _CASE_CLASS.search(line) is not None and not re.search(rf"\bdef\s+{name}\b", line)
    if not uses_lombok(text) or frame.method.name.startswith(("<", "lambda$")):
        return False
    return not re.search(rf"{name}\s*\((?:[^(){{}};]|\([^()]*\))*+\)\s*(?:\{{|throws\b)", text.content)


def uses_lombok(text: Text) -> bool:
    return "lombok." in text.content


def host_path(frame: HostFrame) -> str:
    *package, class_name = frame.method.holder.partition("/")[0].split(".")
    return "/".join([*package, frame.file or class_name.partition("$")[0] + ".java"])


def may_be_in(frame: HostFrame, file_name: str) -> bool:
    """C2's graphs name no file, so without the class files it is the one that the class is named after."""
    return (frame.file or host_path(frame).rpartition("/")[2]) == file_name


def host_candidates(
    path: str, folders: Folders, mappings: Mapping[str, str], read: Callable[[Path], Text | None]
) -> Candidates:
    """A file's own package clause decides, since its folder need not follow it."""
    dotted = path.replace("/", ".")
    # With no source folders, a program that runs only the JDK's code needs no search.
    if dotted.startswith("java.") and len(folders.roots) == 1:
        return Candidates(path, library=True)
    *package, name = parts = path.split("/")

    def declaring(files: list[Path]) -> list[Path]:
        return [file for file in files if _declares(read(file), ".".join(package))]

    if mapped := _mapped(path, mappings):
        files = declaring([file] if (file := folders.existing(mapped)) else [])
    else:
        files = declaring(folders.named(name, inside=package)) or declaring(folders.named(name))
    files = _best(files, lambda file: _is_original(folders.inner_parts(file)[: -len(parts)]))
    if in_jdk(dotted):
        library = dotted.startswith("java.") or all(_is_jdk_source(file, folders) for file in files)
    else:
        library = not files and dotted.startswith(_RUNTIME_PACKAGES)
    return Candidates(path, tuple(files), library)


def guest_candidates(uri: str, folders: Folders, mappings: Mapping[str, str]) -> Candidates:
    path = uris.dump_path(uri)
    if uris.is_built_in(path):
        return Candidates(path, library=True)
    mapped = _mapped(path, mappings)
    # A relative path starts from wherever the program ran, which need not be the workspace.
    if mapped is not None or Path(path).is_absolute():
        if file := folders.existing(mapped or Path(path)):
            inner = "/".join(folders.inner_parts(file))
            outside = not file.is_relative_to(folders.root)
            return Candidates(path, (file,), uris.in_library(inner) or (outside and uris.in_library(path)))
        if mapped is not None:
            return Candidates(path, library=uris.in_library(path))

    parts = [part for part in path.split("/") if part not in ("", "..")]
    if uris.in_library(path):
        return Candidates(path, _installed_copy(parts, folders), library=True)
    named = folders.named(parts[-1]) if parts else []
    files = [file for file in named if not uris.in_library("/".join(folders.inner_parts(file)))]
    files = _best(files, lambda file: _shared_ending(parts, file.parts))
    files = _best(
        files, lambda file: _is_original(folders.inner_parts(file)[: -_shared_ending(parts, file.parts)])
    )
    return Candidates(path, tuple(files), doubtful=bool(files) and _shared_ending(parts, files[0].parts) == 1)


def _mapped(path: str, mappings: Mapping[str, str]) -> Path | None:
    prefixes = {uris.dump_path(prefix).rstrip("/") + "/": local for prefix, local in mappings.items()}
    prefix = max((prefix for prefix in prefixes if f"{path}/".startswith(prefix)), key=len, default=None)
    return None if prefix is None else Path(prefixes[prefix], path[len(prefix) :])


def _installed_copy(parts: list[str], folders: Folders) -> tuple[Path, ...]:
    """The workspace's own `node_modules` or virtual environment: never a file that only has the name."""
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        if not uris.in_library(ending):
            break
        for folder in folders.roots:
            if file := folders.existing(folder / ending):
                return (file,)
    return ()


def _declares(text: Text | None, package: str) -> bool:
    if text is None:
        return False
    declared = ""
    for match in _PACKAGE.finditer(text.content):
        if match[1]:
            declared += re.sub(r"[`\s]", "", match[1]) + "."  # Scala joins a file's package clauses.
            if declared == f"{package}." or not package.startswith(declared):
                break
    return declared[:-1] == package


def _is_jdk_source(file: Path, folders: Folders) -> bool:
    """Other projects use the JDK's package names too, so the workspace's own files are not."""
    if not file.is_relative_to(folders.root):
        return True
    named = [folder for folder in folders.roots[1:] if file.is_relative_to(folder)]
    objects = folders.named("Object.java", inside=("java", "lang")) if named else []
    return any(each.is_relative_to(folder) for each in objects for folder in named)


def _is_original(folders_above: Sequence[str]) -> bool:
    return _BUILD_FOLDERS.isdisjoint(folders_above)


def _shared_ending(parts: Sequence[str], others: Sequence[str]) -> int:
    pairs = list(zip(reversed(parts), reversed(others), strict=False))
    return next((at for at, (part, other) in enumerate(pairs) if fold(part) != fold(other)), len(pairs)) or 1


def _best(files: list[Path], score: Callable[[Path], int]) -> list[Path]:
    best = max(map(score, files), default=0)
    return [file for file in files if score(file) == best]
