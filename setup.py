"""Compiles each module that has a `.pxd` beside it. Where that fails, the same source runs as Python."""

import multiprocessing
import os
from pathlib import Path

from setuptools import Extension, find_namespace_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError


class AllOrNothing(build_ext):
    """The compiled modules call each other in C, so one of them is no use without the rest."""

    def build_extensions(self) -> None:
        self.parallel = os.cpu_count()
        # Python's own -O3 -g takes almost twice as long to compile.
        if self.compiler.compiler_type == "unix" and "CFLAGS" not in os.environ:
            for extension in self.extensions:
                extension.extra_compile_args += ["-O2", "-g0"]
        super().build_extensions()

    def run(self) -> None:
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            self.warn(f"using the pure Python readers, which are slower: {error}")
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions = []


def extensions() -> list[Extension]:
    if os.environ.get("IRLSP_PURE_PYTHON"):
        return []
    from Cython.Build import cythonize

    modules = [
        Extension(".".join(types.with_suffix("").parts), [types.with_suffix(".py").as_posix()])
        for types in sorted(Path("irlsp").rglob("*.pxd"))
    ]
    # Annotations are for mypy; the C types are in the `.pxd`.
    directives = {"annotation_typing": False, "initializedcheck": False}
    # A process that is not forked would run this file again.
    workers = os.cpu_count() or 0 if multiprocessing.get_start_method() == "fork" else 0
    return list(cythonize(modules, build_dir="build", compiler_directives=directives, nthreads=workers))


setup(
    packages=[*find_namespace_packages(include=["irlsp*"], exclude=["*.__pycache__"]), "irlsp.docs"],
    package_dir={"irlsp.docs": "docs"},  # diagnostics link to some of its pages
    ext_modules=extensions(),
    cmdclass={"build_ext": AllOrNothing},
)
