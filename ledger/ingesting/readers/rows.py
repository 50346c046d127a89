"""One document from each row that has a text column."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ledger.errors import InvalidInput
from ledger.formats import columns, tables, workbooks
from ledger.ingesting.readers.found import Found, Note, ReadOptions
from ledger.ingesting.readers.origin import Origin
from ledger.records.inputs import Document

TEXT = ("text", "content", "body")


def text_names(options: ReadOptions) -> tuple[str, ...]:
    return (options.text_column,) if options.text_column else TEXT


def check_columns(names: Collection[str], options: ReadOptions) -> None:
    needed = {"--text-column": text_names(options)} | (
        {"--id-column": (options.id_column,)} if options.id_column else {}
    )
    for option, wanted in needed.items():
        if columns.find(names, *wanted) is None:
            listed = ", ".join(filter(None, names))[:500] or "none"
            raise InvalidInput(f"no column is named {' or '.join(wanted)}; choose with {option} from: {listed}")


def read_table(origin: Origin) -> Iterator[Found]:
    head = tables.header(
        origin.path, lambda name: bool(columns.find([name], *text_names(origin.options))), origin.options.encoding
    )
    if head is None:
        return
    try:
        check_columns(head.columns, origin.options)
        scope = columns.scope_column(head.columns)
    except InvalidInput as error:
        yield origin.found(error, head.line)
        return
    for line, row, _ in tables.rows(origin.path, head, vital=[scope] if scope else []):
        try:
            yield origin.found(row if isinstance(row, InvalidInput) else document(origin, row), line)
        except InvalidInput as error:
            yield origin.found(error, line)


def read_workbook(origin: Origin) -> Iterator[Found]:
    wanted = text_names(origin.options)
    for name in workbooks.sheet_names(origin.path, origin.options.sheet):
        sheet = workbooks.Sheet(origin.path, name, lambda column: bool(columns.find([column], *wanted)))
        part = Origin(origin.path, origin.options, f"#{name}")
        try:
            if sheet.header:
                yield from _read_sheet(part, sheet, sheet.header)
        except InvalidInput as error:
            yield part.found(error)


def _read_sheet(origin: Origin, sheet: workbooks.Sheet, head: tables.Header) -> Iterator[Found]:
    try:
        check_columns(head.columns, origin.options)
    except InvalidInput as error:
        yield origin.found(error if origin.options.sheet else Note(f"passed over: {error}"))
        return
    columns.scope_column(head.columns)
    for number, row in sheet.rows():
        try:
            yield origin.found(row if isinstance(row, InvalidInput) else document(origin, row), number)
        except InvalidInput as error:
            yield origin.found(error, number)


def document(origin: Origin, row: Mapping[str, Any]) -> Document:
    options = origin.options
    check_columns(row, options)
    column = columns.find(row, *text_names(options)) or ""
    text = row[column]
    if columns.is_blank(text):
        raise InvalidInput("it is blank", column)
    if not isinstance(text, str):
        raise InvalidInput("it must be text", column)
    fields = columns.RowValues(row, options.dates)
    fields.take(column)
    stated = {
        "title": fields.take("title"),
        "source_id": fields.take_id("source_id"),
        "uri": fields.take_id("uri"),
        "published_at": fields.take_date("published_at", "date"),
    }
    # Scopes stay out of a derived id. A row that is restricted later is then refused, not added beside its open copy.
    scopes = fields.take_scopes()
    id_column = options.id_column or "document_id"
    name = fields.take_id(id_column)
    if name is None or tables.key(id_column) != "documentid":
        if key := name if options.id_column else fields.take_id("id"):
            name = origin.id_from_key(key, stated["published_at"])
        else:
            name = origin.id_from_content(
                text, stated["published_at"], stated["title"], stated["source_id"], stated["uri"]
            )
    tenant = fields.take_id("tenant_id")
    return origin.document(text, name, policy_scope=scopes, tenant_id=tenant, metadata=fields.metadata(), **stated)
