"""JSON and JSON Lines, which hold either chat messages or rows."""

from collections.abc import Iterator
from itertools import chain, islice

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import columns, json_files, text_files
from ledger.ingesting.readers import chats, rows
from ledger.ingesting.readers.found import Found
from ledger.ingesting.readers.origin import Origin

SAMPLE = 20  # records in which the text column is sought
NOT_AN_OBJECT = "it must be an object, with a text column or the fields of a message"

# A record's line in JSON Lines, its place in an array, and its value.
Entry = tuple[int | None, str, object]


def read_lines(origin: Origin) -> Iterator[Found]:
    text_files.check(origin.path, origin.options.encoding)
    lines = json_files.read_lines(origin.path, limits.DOCUMENT_LINE_LENGTH, origin.options.encoding)
    return _read(origin, ((line, "", value) for line, value in lines))


def read_whole(origin: Origin) -> Iterator[Found]:
    text = text_files.read(origin.path, limits.DOCUMENT_LINE_LENGTH, origin.options.encoding)
    value = (
        json_files.parse(text, "; a .json file holds one array or object, and a .jsonl file one a line")
        if text.strip()
        else []
    )
    if isinstance(value, list):
        return _read(origin, ((None, f"item {number}", each) for number, each in enumerate(value, start=1)))
    return _read(origin, iter([(None, "", value)]))


def _read(origin: Origin, entries: Iterator[Entry]) -> Iterator[Found]:
    sample = list(islice(entries, SAMPLE))
    records = [value for _, _, value in sample if isinstance(value, dict)]
    first = next((each for each in records if columns.find(each, *rows.text_names(origin.options))), None)
    # The first record with text decides for the file, so that its kind does not change as it grows.
    is_chat = first is not None and not origin.options.text_column and chats.is_message(first)
    if records and not is_chat and not any(_messages(origin, each) is not None for each in records):
        rows.check_columns(dict.fromkeys(chain.from_iterable(records)), origin.options)
    for line, place, value in chain(sample, entries):
        yield from _record(origin, line, place, value, chats.Conversation() if is_chat else None)


def _record(
    origin: Origin, line: int | None, place: str, value: object, chat: chats.Conversation | None
) -> Iterator[Found]:
    try:
        if not isinstance(value, dict):
            raise value if isinstance(value, InvalidInput) else InvalidInput(NOT_AN_OBJECT)
        if (messages := _messages(origin, value)) is not None and "message" not in place:
            around = chats.conversation(origin, value, line or place)
            for number, message in enumerate(messages, start=1):
                yield from _record(origin, line, f"{place} message {number}".strip(), message, around)
        elif document := rows.document(origin, value) if chat is None else chats.document(origin, value, chat):
            yield origin.found(document, line)
    except InvalidInput as error:
        yield origin.found(InvalidInput(f"{error.reason} ({place})", error.field) if place else error, line)


def _messages(origin: Origin, record: dict[str, object]) -> list[object] | None:
    messages = record.get(columns.find(record, "messages") or "messages")
    return messages if isinstance(messages, list) and not origin.options.text_column else None
