"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from irlsp.cli.terminal import complain, discard_output

COMMANDS = {
    "run": "run a program with the right dump flags, then report",
    "attach": "record a running JVM, then report",
    "report": "list what survived optimization",
    "check": "hold dumps against the expectations written in the source",
    "diff": "list the findings that came, went or grew between two runs",
    "explain": "tell what each phase did to an expression, or what a function kept",
    "doctor": "explain why there is nothing to see",
    "list": "list a dump's compilations and phases",
    "graph": "write a graph as SVG, HTML, dot or JSON",
    "nodes": "print a graph's nodes as a table or as JSON lines",
    "asm": "print a function's machine code between its source lines",
    "serve": "run the language server on standard input and output",
}


class UsageError(Exception):
    """Ends a command with this message and exit status 2."""


def main(argv: Sequence[str] | None = None) -> int:
    words = [*(sys.argv[1:] if argv is None else argv)]  # once imported, `list` is the command's module
    parser = argparse.ArgumentParser(
        prog="irlsp", description="Shows what the JIT did to a program, on the line that caused it."
    )
    parser.add_argument("--version", action="store_true", help="print the version, and which reader runs")
    commands = parser.add_subparsers(dest="command_name", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        # Only the chosen command is imported: some take a second to load.
        if words[:1] == [name]:
            import_module(f"irlsp.cli.{name}").add_arguments(command)
    arguments = parser.parse_args(words)
    if arguments.version:
        print(_version())
        return 0
    if arguments.command_name is None:
        parser.print_help()
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status: int = import_module(f"irlsp.cli.{arguments.command_name}").run(arguments)
        sys.stdout.flush()
    except UsageError as error:
        complain(str(error))
        return 2
    except BrokenPipeError:
        discard_output()
        return 0
    except KeyboardInterrupt:
        return 130
    return status


def _version() -> str:
    from irlsp import __version__
    from irlsp.formats.readers import are_compiled

    reader = "compiled" if are_compiled() else "pure Python"
    return f"irlsp {__version__} ({reader} readers)"
