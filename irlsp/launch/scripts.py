"""Tells which `java` a script or a build starts, where that is certain enough to risk a flag on it."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

_HARMLESS = re.compile(
    r"cd|set|echo|printf|pwd|dirname|mkdir|rm|cp|mv|exit|test|true|\[|fi|done|for|javac|jar|"
)
_SKIPPED = re.compile(r"""\s*((exec|time|env|export|if|then|else|do|\w+=("[^"]*"|'[^']*'|\S)*)(\s+|$))*""")
_FIRST_WORD = re.compile(r"""("[^"]*"|'[^']*'|[^\s)])*""")
_MOVES_JAVA = re.compile(r"\b(PATH|JAVA_HOME)=")
# A toolchain is a whole JDK, and so has JFR. These may name an image without it.
_OTHER_IMAGE = re.compile(
    r"\bjlink\b|jpackage|jvm(>|\s*=)|-D?jvm\b|java[._]?home|executable\s*[=(]\s*[\"']", re.I
)
_JAVA_PATH = re.compile(r"""[^\s"'<>=]*[/\\]bin[/\\]java(?:\.exe)?\b""")


def usual_java(environment: Mapping[str, str]) -> Path | None:
    home = environment.get("JAVA_HOME")
    found = shutil.which("java", path=Path(home, "bin") if home else environment.get("PATH"))
    return Path(found) if found else None


def javas_of_script(text: str, environment: Mapping[str, str]) -> set[Path]:
    """None at all unless the script runs nothing else that could start a JVM."""
    text = re.sub(r"(?m)(^|\s)#.*|\\\n|>&\d", " ", text)
    if _MOVES_JAVA.search(text) or _OTHER_IMAGE.search(_at_home(text, environment)):
        return set()
    javas = set()
    for command in re.split(r"[\n;|&(`]", text):
        first = _FIRST_WORD.match(_SKIPPED.sub("", command, count=1))
        word = re.sub("[\"']", "", first[0] if first else "")
        if not _HARMLESS.fullmatch(word.rpartition("/")[2]):
            java = _java(word, environment)
            if java is None:
                return set()
            javas.add(java)
    return javas


def javas_of_build(text: str, environment: Mapping[str, str]) -> set[Path]:
    """None at all if the build may run an image that is not a whole JDK."""
    text = _at_home(text, environment)
    named = [*_JAVA_PATH.findall(text), *re.findall(r"executable[>=]([^\s<]+)", text)]
    javas = [usual_java(environment), *(_java(word, environment) for word in named)]
    return set() if None in javas or _OTHER_IMAGE.search(text) else set(filter(None, javas))


def likely_javas(text: str, environment: Mapping[str, str]) -> set[Path]:
    """For a script that does more than run `java`. None at all if it names one that can't be found."""
    named = (word for word in _JAVA_PATH.findall(_at_home(text, environment)) if "JAVA_HOME" not in word)
    javas = [usual_java(environment), *(_java(word, environment) for word in named)]
    return set() if None in javas or _MOVES_JAVA.search(text) else set(filter(None, javas))


def _at_home(text: str, environment: Mapping[str, str]) -> str:
    home = environment.get("JAVA_HOME")
    return re.sub(r"\$JAVA_HOME\b|\$\{JAVA_HOME\}", lambda _: home, text) if home else text


def _java(word: str, environment: Mapping[str, str]) -> Path | None:
    """A relative path depends on the folder that the script has gone to."""
    path = Path(_at_home(word, environment))
    if path.stem != "java" or not (path.is_absolute() or word == "java"):
        return None
    found = shutil.which(str(path), path=environment.get("PATH"))
    return Path(found) if found else None
