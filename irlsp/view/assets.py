"""The files of the viewer's page."""

from importlib.resources import files


def asset(name: str) -> str:
    return (files("irlsp.view") / "page" / name).read_text(encoding="utf-8")
