"""Finding the files of a load, and what each holds."""

from collections.abc import Iterator
from pathlib import Path

from ledger.errors import InvalidInput
from ledger.formats import json_files
from ledger.formats.tables import key
from ledger.loading.kinds import CLAIMS, KINDS, Kind
from ledger.loading.options import LoadOptions
from ledger.loading.record_files import FORMATS, RecordFile
from ledger.loading.results import LoadReport
from ledger.records.manifest import MANIFEST, Manifest

VOCABULARY = "vocabulary.json"
BY_NAME = {kind.name: kind for kind in KINDS}
NAMES = f"{VOCABULARY}, and {', '.join(kind.name for kind in KINDS if kind.marks)}, each as {', '.join(FORMATS)}"
LIKELY_DATA = (*FORMATS, ".txt", ".xlsx", ".xls", ".ods", ".gz")


def listed(path: Path) -> list[Path]:
    try:
        return sorted(path.iterdir()) if path.is_dir() else [path] if path.stat() else []
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None


def check_export(files: list[Path], as_reviewer: bool) -> None:
    """A part of an export would give other facts than the whole, so that is refused before anything is written."""
    if (path := next((file for file in files if file.name == MANIFEST), None)) is None:
        return
    try:
        manifest = Manifest.of(json_files.read_whole(path))
    except InvalidInput as error:
        raise InvalidInput(f"{path} is not as `ledger export` writes it: {error}") from None
    if manifest.needs_reviewer and not as_reviewer:
        raise InvalidInput(
            f"{path.parent} holds {' and '.join(manifest.needs_reviewer)}, without which its facts would differ. "
            "Nothing was loaded: give --as-reviewer."
        )
    sizes = {file.name: file.stat().st_size for file in files if file.name in manifest.sizes}
    for name, size in manifest.sizes.items():
        # A file that grew may only have new line ends.
        if sizes.get(name, -1) < size:
            raise InvalidInput(
                f"{path.parent / name} is {'shorter than it was written' if name in sizes else 'missing'}. "
                f"Nothing was loaded: copy it again or, if you meant that, remove {MANIFEST}."
            )


def in_folder(
    path: Path, files: list[Path], options: LoadOptions, report: LoadReport
) -> tuple[Path | None, list[tuple[Kind, RecordFile]]]:
    """The vocabulary, and the files of records in the order of loading."""
    found: dict[str, Path] = {}
    for file in files:
        name, stem = file.name.lower(), file.stem.lower()
        if name == VOCABULARY or (stem in BY_NAME and file.suffix.lower() in FORMATS):
            if stem in found:
                raise InvalidInput(f"{path} holds both {found[stem].name} and {file.name}. Keep one.")
            found[stem] = file
        elif name.endswith(LIKELY_DATA) and not name.startswith((".", "~$")) and file.name != MANIFEST:
            advice = "load it by its own path" if name.endswith(tuple(FORMATS)) else "save it as CSV or JSON"
            report.note(f"{file.name} was not read: {advice}, or name it after its records, as in claims.csv.")
    if not found:
        raise InvalidInput(
            f"There is nothing to load at {path}. A load folder holds {NAMES}. Name any other file itself."
        )
    ordered = [(kind, _opened(found[kind.name], options)) for kind in KINDS if kind.name in found]
    return found.get("vocabulary"), ordered


def alone(path: Path, options: LoadOptions) -> tuple[Kind, RecordFile]:
    """A file of any name. Unless that says what it holds, its columns do."""
    if path.suffix.lower() not in FORMATS:
        raise InvalidInput(
            f"There is nothing to load at {path}. Give a folder, or a file saved as one of {', '.join(FORMATS)}. "
            "For text, use `ledger ingest`."
        )
    file = _opened(path, options)
    if kind := BY_NAME.get(path.stem.lower()):
        return kind, file
    try:
        names = list(dict.fromkeys(file.columns(BY_NAME["documents"])))
    except (InvalidInput, OSError):
        return CLAIMS, file  # Reading its rows will say why.
    if kind := next(_fitting(file, names), None):
        return kind, file
    if not names or any(key(name) in ("subject", "subjectid", "claims") for name in names):
        return CLAIMS, file
    raise InvalidInput(
        f"The columns of {path} do not say what it holds: {', '.join(names):.300}. Claims need subject_id, predicate, "
        "and object_id or value: name them with --column NAME=FIELD. For rows of text, use `ledger ingest`."
    )


def _fitting(file: RecordFile, names: list[str]) -> Iterator[Kind]:
    for kind in sorted(KINDS, key=lambda each: (each is not CLAIMS, -len(each.marks))):
        layout = file.layout(kind)
        if kind.marks and {(layout.field(name) or "").partition(".")[0] for name in names} >= set(kind.marks):
            yield kind


def _opened(path: Path, options: LoadOptions) -> RecordFile:
    return FORMATS[path.suffix.lower()](path, options)
