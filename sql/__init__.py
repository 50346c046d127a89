"""The schema as it is today, one object a file. Databases are built from the migrations, never from here."""

from pathlib import Path


def script() -> str:
    """All the files as one script. Folder and file names sort in the order that they must run."""
    root = Path(__file__).parent
    parts = ["-- Function bodies may name objects that come later.\nset local check_function_bodies = off;\n"]
    parts += [path.read_text(encoding="utf-8") for path in sorted(root.rglob("*.sql"))]
    return "\n".join(parts)
