"""What is written in any of the forms that our own parsers take is read back as it was."""

import csv
import io
import json
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import InvalidInput
from ledger.formats import dates, json_files, numbers, sheet_ids, tables
from ledger.records import exact, times
from ledger.writing import pointers

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
DAYS = st.dates(date(1000, 1, 1), date(9998, 12, 31))
TEXTS = st.text(st.sampled_from(list("ab1 ,;|\t\r\n\"'\\[]{}é東🔨\u2028\x85")), max_size=8)
DECIMALS = st.builds(
    lambda digits, places: Decimal(f"{digits}e-{places}"), st.integers(-(10**30), 10**30), st.integers(0, 25)
)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round_trips")


@seeded
@given(DECIMALS, st.sampled_from([",.", ".,", " ,", "'.", "\u202f,", ".", ","]))
def test_a_number_in_any_country(number, marks):
    group, mark = marks[:-1], marks[-1]
    text = f"{number:,f}".translate({ord(","): group, ord("."): mark})
    assert Decimal(str(numbers.read(text, "n", "point" if mark == "." else "comma"))) == number
    try:
        unaided = numbers.read(text, "n", None)
    except InvalidInput as refusal:
        unaided = number if "--decimal" in refusal.reason else None
    assert Decimal(str(unaided)) == number


@seeded
@given(DECIMALS, st.floats(allow_nan=False, allow_infinity=False))
def test_json_keeps_digits_and_floats_stay_floats(number, near):
    for read in (exact.loads, json_files.parse):
        first, second = read(exact.dumps([number, near]))
        assert (Decimal(str(first)), second, type(second)) == (number, near, float)
    assert exact.dumps({"é": [near, None]}) == json.dumps({"é": [near, None]})


@seeded
@given(
    DAYS,
    st.sampled_from(
        [
            *[(form, None) for form in ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y")],
            *[(form, "day-first") for form in ("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y 00:00")],
            ("%m/%d/%Y", "month-first"),
        ]
    ),
)
def test_a_day_in_any_spelling(day, spelling):
    form, order = spelling
    assert dates.read(day.strftime(form), "d", order) == day.isoformat()
    try:
        unaided = dates.read(day.strftime(form), "d")
    except InvalidInput as refusal:
        unaided = day.isoformat() if order and "--dates" in refusal.reason else None
    assert unaided == day.isoformat()


@seeded
@given(
    st.datetimes(datetime(1975, 1, 1), datetime(2030, 1, 1)),  # noqa: DTZ001
    st.integers(-48, 56),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%a, %d %b %Y %H:%M:%S %z", "%d %B %Y %I:%M:%S %p GMT%z"]),
)
def test_an_instant_in_any_zone(time, quarters, form):
    instant = time.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    read = dates.read(instant.strftime(form), "d")
    assert times.parse(read).start == instant
    assert times.as_value(read) == times.as_value(instant.astimezone(UTC))


@seeded
@given(
    st.lists(st.tuples(TEXTS, TEXTS), max_size=5),
    st.sampled_from(tables.DELIMITERS),
    st.sampled_from(["\r\n", "\n", "\r"]),
    ENCODINGS,
)
def test_a_tables_cells_and_their_spans(folder, rows, delimiter, line_end, encoding):
    def written(cells):
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=csv.QUOTE_ALL).writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    names = ["first", "second", "third"]
    rows = [[f"id{number}", *cells] for number, cells in enumerate(rows)]
    text = line_end.join(map(written, [names, *rows]))
    (path := folder / "a.csv").write_bytes(text.encode(encoding))
    found = list(tables.rows(path, tables.header(path, names.__contains__)))
    assert [text[start:end] for *_, (start, end) in found] == list(map(written, rows))
    for (_, row, _), cells in zip(found, rows, strict=True):
        if isinstance(row, InvalidInput):
            assert (delimiter, "joined several rows" in row.reason) == ("\t", True)
        else:
            assert list(row.values()) == cells


@seeded
@given(st.lists(JSON, max_size=4), st.sampled_from([None, 1]), st.integers(1, 9), ENCODINGS)
def test_an_arrays_items_and_their_spans(folder, items, indent, block, encoding):
    text = json.dumps(items, indent=indent, ensure_ascii=False)
    (path := folder / "a.json").write_bytes(text.encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "BLOCK", block)
        found = list(json_files.read_array(path, 10_000))
    assert [item for _, item, _ in found] == [json.loads(text[start:end]) for *_, (start, end) in found] == items


@seeded
@given(JSON, JSON)
def test_a_pointer_spans_its_part(part, other):
    text, spans = pointers.canonical({"a/b": [other, part]}, ["/a~1b/1"])
    assert json.loads(text[slice(*spans["/a~1b/1"])]) == part


@seeded
@given(TEXTS.map(str.strip))
def test_an_id_comes_back_from_a_spreadsheet(id):
    assert sheet_ids.restored(sheet_ids.protected(id)) == id
