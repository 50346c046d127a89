"""Turning files into documents."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ledger.errors import InvalidInput
from ledger.formats.json_files import InvalidJson
from ledger.ingesting.readers import file_tree, json_records, pdf, prose, restructured_text, rows, web_pages, word
from ledger.ingesting.readers.found import Found, Note, ReadOptions
from ledger.ingesting.readers.origin import Origin

__all__ = ["Found", "Note", "ReadOptions", "read", "read_file", "says_it_is_empty"]

NO_TEXT = "it has no text"

READERS: dict[str, Callable[[Origin], Iterator[Found]]] = {
    ".txt": prose.read,
    ".text": prose.read,
    ".md": prose.read,
    ".markdown": prose.read,
    ".rst": restructured_text.read,
    ".rest": restructured_text.read,
    ".html": web_pages.read,
    ".htm": web_pages.read,
    ".docx": word.read,
    ".pdf": pdf.read,
    ".csv": rows.read_table,
    ".tsv": rows.read_table,
    ".xlsx": rows.read_workbook,
    ".json": json_records.read_whole,
    ".jsonl": json_records.read_lines,
    ".ndjson": json_records.read_lines,
}


def read(paths: Sequence[Path], options: ReadOptions) -> Iterator[Found]:
    """The documents in these files and folders. A bad file or row is reported in its place, and the rest is read."""
    named = set(paths)
    for path, error in file_tree.walk(paths):
        yield from read_file(path, error, options, is_named=path in named)


def read_file(path: Path, error: OSError | None, options: ReadOptions, *, is_named: bool) -> Iterator[Found]:
    """Of one result of `file_tree.walk`."""
    try:
        if error:
            raise error
        yield from _file(path, options, is_named)
    except OSError as failure:
        yield Found(str(path), None, InvalidInput(f"it cannot be read: {failure.strerror or failure}"))
    except InvalidInput as refusal:
        yield Found(str(path), refusal.line if isinstance(refusal, InvalidJson) else None, refusal)


def says_it_is_empty(found: Found) -> bool:
    """Whether this is the word on a file that was read to its end, and has no text."""
    return (
        found.item.reason == NO_TEXT
        if isinstance(found.item, InvalidInput)
        else found.item == Note(f"passed over: {NO_TEXT}")
    )


def _file(path: Path, options: ReadOptions, named: bool) -> Iterator[Found]:
    reason = None
    if path.is_dir():
        yield Found(str(path), None, Note("the folder has no files to read"))
    elif not path.is_file():
        reason = "it is not an ordinary file"
    elif (reader := READERS.get(path.suffix.lower())) is None:
        reason = f"its type is not one of {', '.join(READERS)}"
    else:
        reason = NO_TEXT
        for found in reader(Origin(path, options)) if path.stat().st_size else ():
            reason = None
            yield found
    if reason:
        yield Found(str(path), None, InvalidInput(reason) if named else Note(f"passed over: {reason}"))
