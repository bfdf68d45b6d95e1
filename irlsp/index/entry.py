"""What the index holds for one file. Its summary is large, so that stays in the cache until it is needed."""

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct

from irlsp.compilers import ClassPath
from irlsp.index.stamps import Seen, open_for_writing
from irlsp.ir.sites import Problem
from irlsp.runs.files import Ties


class Outcome(StrEnum):
    READ = "read"
    REFUSED = "refused"  # its content can't be read as a dump
    FOREIGN = "foreign"  # another program's `.xml` or `.log`
    FAILED = "failed"  # the fault may not be the file's, so this is never cached


class Entry(Struct, frozen=True, array_like=True, gc=False):
    outcome: Outcome
    all_problems: tuple[Problem, ...]
    files: tuple[Seen, ...]
    """The dump, then its companions, each as it was before it was read."""
    classes: ClassPath
    ties: Ties = Ties()
    size: int = 0
    checksum: int = 0
    """These two are of what the summary says of the program, which a new read often leaves the same."""

    @property
    def path(self) -> str:
        return self.files[0].path

    def is_current(self, classes: ClassPath) -> bool:
        return self.classes == classes and all(file.unchanged() for file in self.files)

    def problems(self, named: bool, growing: Callable[[Seen], bool]) -> list[Problem]:
        """Those worth telling. `named` says that the user asked for this very file."""
        if self.outcome is Outcome.FOREIGN and not named:
            return []
        cut = {problem.file for problem in self.all_problems if problem.cut}
        unfinished = {
            file.path
            for file in self.files
            if file.path in cut and (growing(file) or open_for_writing(file.path))
        }
        return [problem for problem in self.all_problems if not (problem.cut and problem.file in unfinished)]
