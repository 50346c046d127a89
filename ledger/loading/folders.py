"""Finding the files of a load, and what each holds."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ledger.errors import InvalidInput
from ledger.formats import json_files, workbooks
from ledger.formats.tables import key
from ledger.loading.kinds import CLAIMS, KINDS, Kind
from ledger.loading.options import LoadOptions
from ledger.loading.record_files import FORMATS, RecordFile, Worksheet
from ledger.loading.results import LoadReport
from ledger.records.manifest import MANIFEST, Manifest

VOCABULARY = "vocabulary.json"
BY_NAME = {kind.name: kind for kind in KINDS}
NAMES = f"{VOCABULARY}, and {', '.join(kind.name for kind in KINDS if kind.marks)}, each as {', '.join(FORMATS)}"
# A workbook is not read in a folder, where it is often the original of a CSV file beside it.
ALONE = (*FORMATS, workbooks.SUFFIX)
LIKELY_DATA = (*ALONE, ".txt", ".xls", ".ods", ".gz")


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
            advice = "load it by its own path" if name.endswith(ALONE) else "save it as CSV or JSON"
            or_else = "" if name.endswith(workbooks.SUFFIX) else ", or name it after its records, as in claims.csv"
            report.note(f"{file.name} was not read: {advice}{or_else}.")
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
            f"There is nothing to load at {path}. Give a folder, or a file saved as one of {', '.join(ALONE)}. "
            "For text, use `ledger ingest`."
        )
    file = _opened(path, options)
    return CLAIMS if options.key else BY_NAME.get(path.stem.lower()) or _by_columns(file), file


def in_workbook(path: Path, options: LoadOptions, report: LoadReport) -> list[tuple[Kind, RecordFile]]:
    """Its sheets of records, in the order of loading. A sheet's name or its columns say what it holds."""
    with json_files.naming(path):
        sheets = [Worksheet(path, options, name) for name in workbooks.sheet_names(path, options.sheet)]
    found: list[tuple[Kind, RecordFile]] = []
    unknown: list[InvalidInput] = []
    for sheet in sheets:
        with suppress(InvalidInput):  # Reading its rows will say why.
            if not any(sheet.columns(CLAIMS)):
                continue
        try:
            found.append((BY_NAME.get(sheet.sheet_name.lower()) or _by_columns(sheet), sheet))
        except InvalidInput as error:
            unknown.append(error)
            why = f"it has no column {options.key!r}" if options.key else "its columns do not say what it holds"
            report.note(f"{path.name}{sheet.part} was not read, since {why}.")
    if not found:
        raise unknown[0] if unknown else InvalidInput(f"There is nothing to load at {path}: its sheets are empty.")
    return sorted(found, key=lambda each: KINDS.index(each[0]))


def _by_columns(file: RecordFile) -> Kind:
    try:
        names = list(dict.fromkeys(file.columns(BY_NAME["documents"])))
    except (InvalidInput, OSError):
        return CLAIMS  # Reading its rows will say why.
    if file.options.key:
        if key(file.options.key) not in map(key, names):
            raise InvalidInput(f"{file.path}{file.part} has no column {file.options.key!r}. Check --key.")
        return CLAIMS
    if kind := next(_fitting(file, names), None):
        return kind
    if not names or any(key(name) in ("subject", "subjectid", "claims") for name in names):
        return CLAIMS
    if "predicates" in names and file.path.suffix.lower() == ".json":
        raise InvalidInput(f"{file.path} looks like a vocabulary. To load it as one, name it {VOCABULARY}.")
    raise InvalidInput(
        f"The columns of {file.path}{file.part} do not say what it holds: {', '.join(names):.300}. "
        "Claims need subject_id, predicate, and object_id or value: name them with --column NAME=FIELD. "
        "If each column is a predicate, name the subject's with --key. For rows of text, use `ledger ingest`."
    )


def _fitting(file: RecordFile, names: list[str]) -> Iterator[Kind]:
    for kind in sorted(KINDS, key=lambda each: (each is not CLAIMS, -len(each.marks))):
        layout = file.layout(kind)
        if kind.marks and {(layout.field(name) or "").partition(".")[0] for name in names} >= set(kind.marks):
            yield kind


def _opened(path: Path, options: LoadOptions) -> RecordFile:
    return FORMATS[path.suffix.lower()](path, options)
