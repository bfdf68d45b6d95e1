"""The build tools that irlsp knows. Their own JVMs run none of the user's code, and are left out of a run."""

import re
from typing import NamedTuple


class BuildTool(NamedTuple):
    commands: tuple[str, ...]
    files: tuple[str, ...]
    main: str
    """A pattern for the start of its JVM's command: a main class or a jar."""
    forking: str
    """How to give the user's code a JVM of its own."""


def _jar(name: str) -> str:
    return rf"((?!\.jar).)*\b({name})[\w.-]*\.jar"


# Gradle's test workers, in `worker.org.gradle`, and Surefire's forks run the user's code, so they stay.
BUILD_TOOLS = (
    BuildTool(
        ("mvn", "mvnw", "mvnd"),
        ("pom.xml",),
        rf"org\.(codehaus\.plexus\.classworlds|apache\.maven\.wrapper|mvndaemon)\.|{_jar('maven-wrapper')}",
        "exec:exec in place of exec:java",
    ),
    BuildTool(
        ("gradle", "gradlew"),
        ("build.gradle", "build.gradle.kts", "gradle.properties"),
        rf"org\.gradle\.|{_jar('gradle-(wrapper|launcher|gradle-cli-main)')}"
        # With a toolchain it starts each JDK to ask for its release, and compiles in a worker.
        r"|JavaProbe\s*$|(worker\.org\.gradle\.\S+ )?('|&apos;)Gradle Worker Daemon ",
        "run it as a test, or in a JavaExec task",
    ),
    BuildTool(("sbt",), ("build.sbt",), rf"xsbt\.boot\.|{_jar('sbt-launch')}", "`fork := true`"),
    BuildTool(("ant",), ("build.xml",), r"org\.apache\.tools\.ant\.launch\.", '`fork="true"`'),
    BuildTool(
        ("mill", "millw"),
        ("build.mill", "build.sc"),
        r"mill\.(main|daemon)\.",
        "`run` and `test` in place of `runLocal` and `testLocal`",
    ),
)
_COMPILERS = (
    r"org\.jetbrains\.kotlin\.(cli|daemon)\.",
    r"jdk\.(compiler/com\.sun\.tools\.javac\.Main|jartool/|javadoc/|jlink/|jdeps/)",
)
_MAIN = re.compile("|".join([*(tool.main for tool in BUILD_TOOLS), *_COMPILERS]))


def named(program: str) -> BuildTool | None:
    """`program` is without its folder and its ending."""
    return next((tool for tool in BUILD_TOOLS if program in tool.commands), None)


def is_build_tool(command: str) -> bool:
    """Of a JVM's command. A compiler counts too."""
    return _MAIN.match(command) is not None
