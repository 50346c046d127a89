"""JSON and JSON Lines, which hold either chat messages or rows."""

from collections.abc import Iterator
from itertools import chain, islice

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import columns, json_files, text_files
from ledger.ingesting.readers import chats, rows, slack
from ledger.ingesting.readers.found import Found, Note
from ledger.ingesting.readers.origin import Origin

SAMPLE = 20  # records in which messages or the text column are sought
NOT_AN_OBJECT = "it must be an object, with a text column or the fields of a message"

# A record's line in JSON Lines, its place in an array, and its value.
Entry = tuple[int | None, str, object]


def read_lines(origin: Origin) -> Iterator[Found]:
    text_files.check(origin.path, origin.options.encoding)
    lines = json_files.read_lines(origin.path, limits.DOCUMENT_LINE_LENGTH, origin.options.encoding)
    return _read(origin, ((line, "", value) for line, value in lines))


def read_whole(origin: Origin) -> Iterator[Found]:
    if slack.is_list(origin.path):
        return iter([origin.found(Note("passed over: it is a list in a Slack export, with no messages"))])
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
    # A chat may start with anything. Only its start decides, so that its kind does not change as it grows.
    is_chat = not origin.options.text_column and any(map(chats.is_message, records))
    if records and not is_chat and not any(_messages(origin, each) is not None for each in records):
        rows.check_columns(dict.fromkeys(chain.from_iterable(records)), origin.options)
    file = chats.ChatFile(origin)
    for line, place, value in chain(sample, entries):
        yield from _record(origin, file, line, place, value, chats.Conversation() if is_chat else None)


def _record(
    origin: Origin, file: chats.ChatFile, line: int | None, place: str, value: object, chat: chats.Conversation | None
) -> Iterator[Found]:
    try:
        if not isinstance(value, dict):
            raise value if isinstance(value, InvalidInput) else InvalidInput(NOT_AN_OBJECT)
        if (messages := _messages(origin, value)) is not None and "message" not in place:
            around = chats.conversation(origin, value, line or place)
            for number, message in enumerate(messages, start=1):
                yield from _record(origin, file, line, f"{place} message {number}".strip(), message, around)
        elif document := rows.document(origin, value) if chat is None else file.document(value, chat):
            yield origin.found(document, line)
    except InvalidInput as error:
        yield origin.found(InvalidInput(f"{error.reason} ({place})", error.field) if place else error, line)


def _messages(origin: Origin, record: dict[str, object]) -> list[object] | None:
    messages = record.get(columns.find(record, "messages") or "messages")
    return messages if isinstance(messages, list) and not origin.options.text_column else None
