"""`java Main.java` compiles in memory and leaves no class files, so its JDK compiles the same text again."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from irlsp.launch import versions

_TIMEOUT_SECONDS = 120
_PASSED_ON = re.compile(
    r"--enable-preview|(-cp|-classpath|-p|--(class-path|module-path|add-modules|add-exports|limit-modules))=.*"
)
_PACKAGE = re.compile(rb"(?m)^\s*package\s+([\w.]+)\s*;")
# The launcher takes any name for the file, where javac wants that of the public class.
_PUBLIC = re.compile(rb"(?m)^public (?=(\w+ )*(class|record|enum|interface) )")


class CompileError(Exception):
    pass


def compiled(java: Path, source: Path, text: bytes, options: Sequence[str], release: int) -> dict[str, bytes]:
    """The classes by name. `options` are those of `java`, as `JavaLine` has them."""
    javac = shutil.which("javac", path=java.parent)
    if javac is None:
        raise CompileError(f"there is no javac in {java.parent}")
    package = _PACKAGE.search(text)
    depth = package[1].count(b".") + 1 if package else 0
    root = source.parents[min(depth, len(source.parents) - 1)]
    with tempfile.TemporaryDirectory(prefix="irlsp-") as scratch:
        copy, classes = Path(scratch, f"{source.name.removesuffix('.java')}.java"), Path(scratch, "classes")
        copy.write_bytes(_PUBLIC.sub(b"", b"//" + text if text.startswith(b"#!") else text))
        command = [javac, "-J-XX:TieredStopAtLevel=1", "-proc:none", *_options(options, release)]
        # From JDK 22 on, the launcher finds the files beside it.
        command += ["-sourcepath", str(root) if release >= 22 else scratch, "-d", str(classes), str(copy)]
        done = subprocess.run(
            command,
            env=versions.without_options(os.environ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode:
            raise CompileError(f"javac could not compile {source.name}")
        files = classes.rglob("*.class")
        return {
            ".".join(each.relative_to(classes).with_suffix("").parts): each.read_bytes() for each in files
        }


def _options(options: Sequence[str], release: int) -> list[str]:
    words = [word for option in options if _PASSED_ON.fullmatch(option) for word in option.split("=", 1)]
    named = [option.partition("=")[2] for option in options if option.startswith("--source=")]
    if named or "--enable-preview" in words:
        words += ["--release", named[-1] if named else str(release)]
    return words
