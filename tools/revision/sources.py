"""sql/: the schema as it is today, one object a file. Databases are built from the migrations, never from there.

Each file is whole, with its object's settings and grants, and can be run again. After editing one, run `make revision`.
"""

from pathlib import Path

FOLDER = Path(__file__).parents[2] / "sql"


def files(folder: Path = FOLDER) -> list[Path]:
    """Folder and file names sort in the order that they must run."""
    return sorted(folder.rglob("*.sql"))


def script(folder: Path = FOLDER) -> str:
    parts = ["-- Function bodies may name objects that come later.\nset local check_function_bodies = off;\n"]
    return "\n".join(parts + [path.read_text(encoding="utf-8") for path in files(folder)])
