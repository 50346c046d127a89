"""Files of records as people save them."""

import csv
import json
from datetime import date, datetime
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from ledger import InvalidInput
from ledger.formats import json_files, parquet
from ledger.loading import LoadOptions, folders
from ledger.records.results import Outcome
from tests.support.files import save_parquet

HEADER = "subject_id,predicate,value,source_document_id,quote,extractor_version"
CLAIM = dict(zip(HEADER.split(","), ["acme", "MAKES", "anvils", "doc", "makes, anvils", "1"], strict=True))


def read(path, content=None, **options):
    """Each row's record as a dictionary, or its problem as it would be printed."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    kind, file = folders.alone(path, LoadOptions(**options))
    found = []
    for number, row in file.records(kind):
        try:
            if isinstance(row, InvalidInput):
                raise row
            found.append(row if kind.name != "claims" else kind.record.of(row).model_dump(exclude_defaults=True))
        except InvalidInput as error:
            problem = file.problem(Outcome(number, None, "refused", error.field, error.reason))
            found.append(str(problem).removeprefix(f"{path.parent}/"))
    return found


def with_cells(tmp_path, cells, **options):
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([CLAIM | cells, (CLAIM | cells).values()])
    [found] = read(tmp_path / "a.csv", **options)
    return found


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.CSV", ";"), ("a.tsv", "\t"), ("a.csv", "|")])
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, name, delimiter):
    header = "Subject ID~PREDICATE~ Value ~sourceDocumentId~Quote~Extractor-Version\r\n"
    row = 'acme ~MAKES~ anvils~doc~"makes, anvils"~1\r\n'
    table = f"\ufeffClaims by value~~~~~\r\n\r\n{header}~~~~~\r\n{row}\r\n\ufeff{header}{row}~x\r\n"
    *good, bad = read(tmp_path / name, table.replace("~", delimiter))
    assert (good, bad) == ([CLAIM, CLAIM], f"{name}:9: subject_id: it is required")


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *[("1", 1), ("-5", -5), ("\u22125", -5), ("0", 0), ("1.5", 1.5), ("1,5", 1.5), ("0.125", 0.125), (".5", 0.5)],
        *[("1234.567", 1234.567), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1,234,567", 1234567), ("1e-07", 1e-7)],
        *[("1\u00a0234", 1234), ("12,34,567", 1234567), ("12345678901234567890", 12345678901234567890)],
        *[("true", True), ("FALSE", False), ("1400.0", 1400.0), ("3.00", 3.0), ("1,50", 1.5), ("1,234.50", 1234.5)],
        *[("1.255E+02", 125.5), ("1,255E+02", 125.5)],
        *[(text, text) for text in ("007", "+4712345678", "12E3", "1.2.3", "5%", "NA", "2024-04-01", "\u0661\u0662")],
    ],
)
def test_a_value_in_a_cell(tmp_path, cell, meant):
    found = with_cells(tmp_path, {"value": cell})["value"]
    assert (found, type(found)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("cells", "refusal", "options", "meant"),
    [
        ({"value": "1.234"}, "could be 1.234 or 1234; give --decimal", {"decimal": "point"}, 1.234),
        ({"value": "1.234"}, "could be", {"decimal": "comma"}, 1234),
        ({"value": "1,234"}, "could be", {"decimal": "point"}, 1234),
        ({"value": "192.168.100.200"}, "or text", {"value_type": "text"}, "192.168.100.200"),
        ({"value": "1.10"}, "could be 1.1 or text", {"value_type": "text"}, "1.10"),
        ({"value": "2024.10"}, "or text", {"value_type": "number"}, 2024.1),
        ({"value": "12.50"}, "--decimal point", {"decimal": "point"}, 12.5),
        ({"value": "(3)"}, "a number or text", {"value_type": "text"}, "(3)"),
        ({"value": "NULL"}, "--null 'NULL'", {"value_type": "text"}, "NULL"),
        ({"valid_from": "01/02/2024"}, "2024-01-02 or 2024-02-01; give --dates", {"dates": "day-first"}, "2024-02-01"),
        ({"valid_to": "01.02.2024"}, "could be", {"dates": "month-first"}, "2024-01-02"),
        ({"description": r"\N"}, "no value", {"null": r"\N"}, None),
    ],
)
def test_what_reads_two_ways_is_refused_until_an_option_says_which(tmp_path, cells, refusal, options, meant):
    [(field, _)] = cells.items()
    assert with_cells(tmp_path, cells).startswith(f"a.csv:2: {field}: ")
    assert refusal in with_cells(tmp_path, cells)
    assert with_cells(tmp_path, cells, **options).get(field) == meant


def test_an_option_that_a_cell_contradicts_is_no_guess(tmp_path):
    assert "is not day-first" in with_cells(tmp_path, {"valid_from": "02/13/2024"}, dates="day-first")
    assert "decimal comma" in with_cells(tmp_path, {"value": "1.5"}, decimal="comma")
    assert with_cells(tmp_path, {"valid_from": "2024/02/01"}, dates="day-first")["valid_from"] == "2024-02-01"


def test_a_row_may_state_its_values_type(tmp_path):
    typed = [("1", "Text"), ("007", "number"), ("1", "boolean"), ("true", "text")]
    found = [with_cells(tmp_path, {"value": value, "Value Type": kind})["value"] for value, kind in typed]
    assert json.dumps(found) == '["1", 7, true, "true"]'
    assert "value_type: it must be" in with_cells(tmp_path, {"value_type": "money"})


def test_lists_objects_and_shares_in_cells(tmp_path):
    cells = {"Span Start": "0", "source_span.end": "4", "confidence": "57%", "policy_scope": "a; b", "ttl_days": "1,5"}
    cells |= {"qualifiers": '{"n": 1}', "Qualifiers.District": "007", "state": "Accepted", "valid_to": "March 2024"}
    assert with_cells(tmp_path, cells) == CLAIM | {
        "source_span": {"start": 0, "end": 4},
        "confidence": 0.57,
        "policy_scope": ["a", "b"],
        "ttl_days": 1.5,
        "qualifiers": {"n": 1, "District": "007"},
        "state": "accepted",
        "valid_to": "2024-03",
    }
    assert "rounded" in with_cells(tmp_path, {"subject_id": "1.23457E+11"})


def test_a_wrong_header_is_one_error(tmp_path):
    path, rows = tmp_path / "claims.csv", "a,P,v,doc,q,1,2024\n" * 3
    assert read(path, f"Title\n{HEADER},valid_form\n{rows}") == [
        "claims.csv:2: valid_form: no such field; did you mean valid_from?"
    ]
    assert [each["observed_at"] for each in read(path, columns={"Valid Form": "observed_at"})] == ["2024"] * 3
    assert len(read(path, ignore_columns=["valid_form"])) == 3
    assert "both it and 'subject_id'" in read(path, f"{HEADER},subject\n{rows}")[0]
    assert "--column NAME=predicate" in read(path, HEADER.replace("predicate", "description"))[0]
    with pytest.raises(InvalidInput, match="do not say what it holds: Firm, Makes"):
        read(tmp_path / "a.csv", "Firm,Makes\nAcme,anvils\n")


def test_a_cell_cannot_slip_into_another_column(tmp_path):
    path = tmp_path / "a.csv"
    header = "source_document_id,quote,extractor_version,subject_id,predicate,value,description"
    assert "this row has 8" in read(path, f"{header}\ndoc,q,1,acme,NAME,Acme, Inc,\n")[0]
    assert "this row has 7" in read(path, f"{header},policy_scope\ndoc,q,1,acme,NAME,Acme,\n")[0]
    numbered, stray = read(path, f",{header},\n0,doc,q,1,acme,NAME,Acme,,\n1,doc,q,1,acme,NAME,Acme,,deals\n")
    assert (numbered["value"], stray) == ("Acme", "a.csv:3: column 9: it has a value, but no name in the header")


@pytest.mark.parametrize("last", ["unit", "description", "qualifiers.note", "valid_from"])
def test_an_unquoted_number_cannot_spill_into_an_optional_column(tmp_path, last):
    table = f"source_document_id,quote,extractor_version,subject_id,predicate,value,{last}\ndoc,q,1,acme,STAFF,"
    [problem] = read(tmp_path / "a.csv", table + "1,400\n")
    assert problem.startswith(f"a.csv:2: value: 1,400 has no quotes, so its comma would put 400 in the column {last}")
    assert read(tmp_path / "a.csv", table + '"1,400",\n', decimal="point")[0]["value"] == 1400


@pytest.mark.parametrize(
    ("last", "rows", "first_value"),
    [
        ("unit", ['1,"840"'], 1),
        ("unit", ["1, 840"], 1),
        ("ttl_days", ["5,365", "7,"], 5),
        ("ttl_days", ["5,365", "7"], None),
        ("qualifiers.page", ["5,123", "7,12"], 5),
        ("qualifiers.page", ["5,123", "7,cover"], None),
        ("unit,description", ["-12,400.50,USD"], None),
    ],
)
def test_other_rows_show_whether_two_numbers_are_two_cells(tmp_path, last, rows, first_value):
    header = f"source_document_id,quote,extractor_version,subject_id,predicate,value,{last}\n"
    first, *others = read(tmp_path / "a.csv", header + "".join(f"doc,q,1,acme,N,{row}\n" for row in rows))
    assert "has no quotes" in first if first_value is None else first["value"] == first_value
    assert [each["value"] for each in others] == [7] * len(others)


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl"])
def test_a_byte_order_mark_or_the_option_names_the_encoding(tmp_path, name):
    claim = CLAIM | {"value": "café €", "quote": "q"}
    text = f"{HEADER}\r\n{','.join(claim.values())}" if name == "a.csv" else json.dumps(claim, ensure_ascii=False)
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        marked = f"\ufeff{text}".encode(encoding)
        assert read(tmp_path / name, marked) == read(tmp_path / name, encoding="cp1252") == [claim]
    assert "--encoding" in read(tmp_path / name, text.encode("cp1252"))[0]
    assert read(tmp_path / name, encoding="cp1252") == [claim]
    assert "it is not ascii" in read(tmp_path / name, encoding="ascii")[0]
    for unknown in ("klingon", "hex"):
        with pytest.raises(InvalidInput, match=r"encoding: .* is not known"):
            LoadOptions(encoding=unknown)


@pytest.mark.parametrize(
    "second", ["Name,Entity ID,Type", "entity_id,name,description", "entity_id,name,type,notes", "name,entity_id"]
)
def test_rows_are_not_read_under_another_tables_header(tmp_path, second):
    table = f"entity_id,name,type\na,A,org\nEntity ID,NAME,Type,\nb,name,type\n\n{second}\nC,c,org\n"
    *good, bad = read(tmp_path / "a.csv", table)
    assert [each["entity_id"] for each in good] == ["a", "b"]
    assert bad.startswith("a.csv:6: it is a header with other columns")


def test_a_stray_quotation_mark_does_not_swallow_rows(tmp_path):
    table = 'entity_id\tname\na\t"Big\nb\tBo\nc\tNail 5"\nd\t"Two\nlines"\n'
    bad, good = read(tmp_path / "a.tsv", table)
    assert bad.startswith('a.tsv:2: a " at the start of a cell has joined several rows')
    assert good == {"entity_id": "d", "name": "Two\nlines"}


def test_other_records_are_known_by_their_columns(tmp_path):
    path = tmp_path / "any.csv"
    assert read(path, 'Source ID;Weight\nnews;"0,7"\n') == [{"source_id": "news", "weight": 0.7}]
    assert "this row has 1" in read(path, "source_id,weight\nnews,1\nExported on Monday")[1]
    assert read(path, "Our,own,title\nentity_id,name,type\ne,name,type")[0]["entity_id"] == "e"
    # The spaces count, since spans do.
    assert read(path, "document_id,source_id,text\nd,s,  NULL \n")[0]["text"] == "  NULL "
    assert read(path, 'document_id, source_id, text\nd, s, "a, b"\n')[0]["text"] == "a, b"
    assert read(path, "entity_id,identifiers.lei\ne,007\n") == [{"entity_id": "e", "identifiers": {"lei": "007"}}]
    [event] = read(path, 'event_id,source_id,time,participants,payload\ne,s,1 Feb 2024,a|b,"{""n"": 1}"\n')
    assert (event["time"], event["participants"], event["payload"]) == ("2024-02-01", ["a", "b"], {"n": 1})


@pytest.mark.parametrize("block", [3, 1000])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_read_item_by_item(tmp_path, monkeypatch, indent, block):
    monkeypatch.setattr(json_files, "BLOCK", block)
    odd = CLAIM | {"value": '"]},[{\\', "qualifiers": {"a": [[], {}]}}
    text = json.dumps([odd, "a, ]", CLAIM | {"value": "1"}, {"Valid From": "01/02/2024"}, "HERE"], indent=indent)
    path = tmp_path / "a.json"
    first, scalar, one, dated, twice = read(path, "\ufeff" + text.replace('"HERE"', '{"a": 1, "a": 2}'))
    assert (first, one["value"]) == (odd, "1")
    assert scalar.startswith(f"a.json:{16 if indent else 1}: expected an object")
    assert "--dates" in dated
    assert twice.endswith("a: it is given twice; keep one (item 5)")
    whole = path.read_text("utf-8-sig")
    assert json.loads(whole[slice(*next(json_files.read_array(path, 1000))[2])]) == odd
    assert "limit of 50" in str(next(json_files.read_array(path, 50))[1])


def test_json_that_is_cut_short_or_wrapped_says_so(tmp_path):
    path, text = tmp_path / "claims.json", json.dumps([CLAIM, CLAIM])
    assert "not closed" in read(path, text[:-1])[2]
    assert "not closed" in read(path, text[:-20])[1]
    assert "wraps 2 items" in read(path, f'{{"claims": {text}}}')[0]
    assert "UTF-8" in read(path, text.encode("utf-16-le"))[0]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (pyarrow.array(["x"], pyarrow.large_string()).dictionary_encode(), "x"),
        (pyarrow.array([Decimal("12345678901234567.89")], pyarrow.decimal256(60, 2)), Decimal("12345678901234567.89")),
        (pyarrow.array([0.1]).cast(pyarrow.float16()), 0.1),
        (pyarrow.array([3600_000000_001], pyarrow.time64("ns")), "01:00:00"),
        (pyarrow.array([90_000000_001], pyarrow.duration("ns")), "0:01:30"),
    ],
)
def test_parquets_rarer_types(tmp_path, column, value):
    pyarrow.parquet.write_table(pyarrow.table({"value": column}), tmp_path / "t.parquet")
    assert list(parquet.rows(tmp_path / "t.parquet")) == [{"value": value}]


def test_parquet_keeps_its_types(tmp_path):
    columns = {name: [value] * 2 for name, value in CLAIM.items()} | {
        "subject_id": [12.0, 13.0],
        "value": ["1", "1.234"],
        "confidence": pyarrow.array([0.9, float("nan")], pyarrow.float32()),
        "ttl_days": [Decimal("1.5"), None],
        "valid_from": [date(2024, 4, 1), None],
        "valid_to": [2025.0, float("nan")],
        "observed_at": pyarrow.array([1711963800_000000_001, None], pyarrow.timestamp("ns", "Europe/Oslo")),
        "qualifiers": [{"a": 1, "b": None}, None],
        "policy_scope": [["x"], None],
        "__index_level_0__": [5, 9],
    }
    first, second = read(save_parquet(tmp_path / "a.parquet", pyarrow.table(columns)))
    assert second == CLAIM | {"subject_id": "13", "value": "1.234"}
    assert datetime.fromisoformat(first.pop("observed_at")).timestamp() == 1711963800
    assert first == CLAIM | {
        **{"subject_id": "12", "value": "1", "confidence": 0.9, "ttl_days": 1.5, "valid_from": "2024-04-01"},
        **{"valid_to": "2025", "qualifiers": {"a": 1}, "policy_scope": ["x"]},
    }


def test_bad_parquet_is_placed(tmp_path):
    path = save_parquet(tmp_path / "a.parquet", [CLAIM, CLAIM | {"predicate": ""}])
    assert read(path) == [CLAIM, "a.parquet: predicate: it is required (row 2)"]
    [problem] = read(path, path.read_bytes()[:-20])
    assert problem.startswith("a.parquet: it is damaged")
