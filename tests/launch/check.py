"""What a run leaves behind, and what it should find."""

# What is planted in the tiny language, in its program and in its interpreter.
TINY_GUEST = {
    ("boxing", "program.tiny", 8),
    ("indirect-call", "program.tiny", 16),
    ("frame-escape", "program.tiny", 20),
}
TINY_HOST = {
    ("boxing", "src/tiny/RememberNode.java", 17),
    ("indirect-call", "src/tiny/ApplyNode.java", 21),
    ("frame-escape", "src/tiny/CaptureNode.java", 18),
}


def runs(folder):
    return sorted(path for path in (folder / ".irlsp" / "dumps").iterdir() if path.is_dir())


def warnings(found):
    return {(each["rule"], each["path"], each["line"]) for each in found if each["severity"] == "warning"}
