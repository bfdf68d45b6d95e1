"""Builds the sdist, the wheels and the VS Code extension: `python -m scripts.package FOLDER`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXTENSION = ROOT / "vscode-client"


def build_distributions(folder: Path) -> None:
    """An sdist, a wheel compiled for this machine and this Python, and a wheel for any."""
    for old in folder.glob("irlsp-*"):
        old.unlink()
    for pure in ("", "1"):
        command = [
            sys.executable,
            "-m",
            "build",
            "--quiet",
            "--no-isolation",
            "--outdir",
            str(folder),
            str(ROOT),
        ]
        subprocess.run(command, env=os.environ | {"IRLSP_PURE_PYTHON": pure}, check=True)


def build_extension(folder: Path) -> Path:
    """`irlsp.vsix`, carrying the wheels and the sdist that are in the folder."""
    shutil.rmtree(EXTENSION / "dist", ignore_errors=True)
    carried = EXTENSION / "dist" / "wheels"
    carried.mkdir(parents=True)
    for distribution in folder.glob("irlsp-*"):
        shutil.copy(distribution, carried)
    vsix = folder.resolve() / "irlsp.vsix"
    npm = shutil.which("npm") or sys.exit("Building the extension needs Node 20.19 or later, with npm.")
    subprocess.run([npm, "run", "--silent", "package", "--", "--out", str(vsix)], cwd=EXTENSION, check=True)
    return vsix


if __name__ == "__main__":
    build_distributions(Path(sys.argv[1]))
    build_extension(Path(sys.argv[1]))
