"""Word files and reStructuredText."""

import io
import tracemalloc
import zipfile

import pytest

from ledger import limits
from tests.support.documents import docx
from tests.support.reading import items, refusal

HEADINGS = (
    '<w:style w:styleId="Kop1"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:styleId="Part"><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
    '<w:style w:styleId="Own"><w:basedOn w:val="Part"/></w:style>'
)


@pytest.fixture
def shown(tmp_path):
    def text(*body, **parts):
        [document] = items(tmp_path / "a.docx", docx("".join(body), **parts))
        return document.text

    return text


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(each if each[0] == '<' else run(each) for each in runs)}</w:p>"


def styled(text, style):
    return paragraph(text, properties=f'<w:pStyle w:val="{style}"/>')


def item(text, depth=0, list_id=1, more=""):
    numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text, properties=numbered + more)


def cell(*texts, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{''.join(map(paragraph, texts))}</w:tc>"


def row(*cells, properties=""):
    return (
        f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(each if each[0] == '<' else cell(each) for each in cells)}</w:tr>"
    )


def test_headings_title_and_date(tmp_path):
    body = styled("Fleet", "Kop1") + styled("Vans", "Own") + paragraph("a_b &lt;c&gt; *d*")
    [bare] = items(tmp_path / "a.DOCX", docx(body, styles=HEADINGS))
    assert (bare.text, bare.title, bare.published_at) == ("# Fleet\n\n## Vans\n\na_b <c> *d*", "Fleet", None)
    core = "<dc:title>Plan</dc:title><dcterms:created>2013-01-01T00:00:00Z</dcterms:created>"
    file = docx(body, core + "<dcterms:modified>2024-04-01T09:30:00Z</dcterms:modified>")
    [saved], [dated] = items(tmp_path / "a.docx", file), items(tmp_path / "a.docx", published_at="2020")
    assert (saved.title, saved.published_at, dated.published_at) == ("Plan", "2024-04-01T09:30:00Z", "2020")


def test_superscripts_formulas_and_notes(shown):
    raised = '<w:vertAlign w:val="superscript"/>'
    formula = "<m:oMath><m:sSup><m:e><m:r><m:t>2</m:t></m:r></m:e><m:sup><m:r><m:t>8</m:t></m:r></m:sup></m:sSup>"
    assert shown(
        paragraph("10", run("-", raised), run("3", "<w:b/>" + raised), " m", run("2", '<w:rStyle w:val="Up"/>')),
        paragraph("75", f'<w:r><w:rPr>{raised}</w:rPr><w:footnoteReference w:id="7"/></w:r>', " vans"),
        paragraph("Up to ", formula + "</m:oMath>"),
        styles=f'<w:style w:styleId="Up"><w:rPr>{raised}</w:rPr></w:style>',
        footnotes=f'<w:footnote w:id="7">{paragraph("Leased.")}</w:footnote>',
    ).split("\n\n") == ["10^-3 m^2", "75[1] vans", "Up to 2^8", "[1] Leased."]


def test_it_reads_as_with_changes_accepted(shown):
    assert shown(
        paragraph("Pay ", "<w:del><w:r><w:delText>50</w:delText></w:r></w:del>", f"<w:ins>{run('40')}</w:ins>"),
        paragraph(f"<w:moveFrom>{run('no')}</w:moveFrom>", "By ", properties="<w:rPr><w:del/></w:rPr>"),
        paragraph(f"<w:moveTo>{run('May')}</w:moveTo>", run("no", "<w:vanish/>"), run(" or June", "<w:dstrike/>")),
        paragraph(f'<w:fldSimple w:instr="REF a">{run("1")}</w:fldSimple>', '<w:r><w:br w:type="page"/></w:r>', "2"),
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{paragraph('Click')}</w:sdtContent></w:sdt>",
    ).split("\n\n") == ["Pay 40", "By May ~~or June~~", "1\n2"]


def test_clauses_keep_their_numbers(shown):
    def level(depth, style, label):
        return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'

    levels = level(0, "decimal", "%1.") + level(1, "lowerLetter", "%1(%2)") + level(2, "bullet", "o")
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    deleted = paragraph("<w:del/>", properties='<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del/></w:rPr>')
    body = [item("A"), item("B", 1), item("C", 2), item("D", 1), paragraph("Aside"), deleted, item("E"), item("F", 1)]
    body += [item("G", 0, 2, '<w:outlineLvl w:val="0"/>')]
    assert shown(*body, numbering=numbering) == (
        "1. A\n  1(a) B\n    - C\n  1(b) D\n\nAside\n\n2. E\n  2(a) F\n\n# 7. G"
    )


def test_merged_cells_and_a_header_of_two_rows(shown):
    start, rest = '<w:vMerge w:val="restart"/>', "<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc>"
    assert shown(
        "<w:tbl>",
        row(cell("Town", properties=start), cell("Vans", properties='<w:gridSpan w:val="2"/>')),
        '<w:bookmarkEnd w:id="1"/>',
        row(rest, "Own", "Hired"),
        row(cell("Oslo", properties=start), cell("1", "2"), "3"),
        row(rest, "4", "5"),
        row("no", "no", "no", properties="<w:del/>"),
        row("6", "7", properties='<w:gridBefore w:val="1"/>'),
        "</w:tbl>",
    ).split("\n") == [
        "| Town | Vans / Own | Vans / Hired |",
        "| --- | --- | --- |",
        "| Oslo | 1; 2 | 3 |",
        "| Oslo | 4 | 5 |",
        "|  | 6 | 7 |",
    ]


def test_a_menu_gives_what_was_chosen(shown):
    menu = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Oslo"/><w:listEntry w:val="Bergen"/></w:ddList>'
    field = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{menu}</w:ffData></w:fldChar></w:r>'
    assert shown(paragraph("Town: ", field, '<w:r><w:fldChar w:fldCharType="end"/></w:r>')) == "Town: Bergen"


def test_a_letterhead_is_read_once(shown):
    section = '<w:sectPr><w:headerReference w:type="default" r:id="hdr"/></w:sectPr>'
    assert shown(paragraph("Dear Ann", properties=section), section, hdr=paragraph("Acme")) == "Acme\n\nDear Ann"


def test_what_is_not_read_is_noted(tmp_path):
    _, note = items(tmp_path / "a.docx", docx(paragraph("Text") + '<w:altChunk r:id="x"/>'))
    assert "embedded documents" in note.text


def test_word_files_that_cannot_be_read(tmp_path):
    path = tmp_path / "a.docx"
    assert "password" in refusal(path, b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "damaged" in refusal(path, docx(paragraph("Text"))[:200])
    assert "damaged" in refusal(path, docx("<w:p>"))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')
    assert "DTD" in refusal(path, packed.getvalue())


def test_a_zip_bomb_is_refused_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORD_BYTES", 10_000_000)
    monkeypatch.setattr(limits, "WORD_ELEMENTS", 1_000)
    large = docx(" " * 11_000_000)
    assert "limit of 1,000" in refusal(tmp_path / "a.docx", docx("<w:p/>" * 1_001))
    tracemalloc.start()
    try:
        assert "limit of 10,000,000 bytes" in refusal(tmp_path / "a.docx", large)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "title", "date"),
    [
        ("=====\r\nFleet\r\n=====\r\n\r\n:Author: Ann\r\n:Date: 1 Feb 2024\r\n\r\nText\r\n", "Fleet", "2024-02-01"),
        (
            ".. _top:\n\n:mod:`~os` and *the* :ref:`rest <r>`\n" + "=" * 40 + "\n\n.. toctree::\n",
            "os and the rest",
            None,
        ),
        ("|name| guide\n------------\n\n:Date: |today|\n\n.. |name| replace:: Acme\n", "Acme guide", None),
        (".. meta::\n   :date: 2024-04-01\n\nText\n\n:date: 2020-01-01\n", "a.rst", "2024-04-01"),
        ("Plan\n====\n:Date: $Date: 2012-01-03 19:23:53 +0000 (Tue, 03 Jan 2012) $\n", "Plan", "2012-01-03"),
    ],
)
def test_restructured_text_is_kept_exactly(tmp_path, capsys, text, title, date):
    [document] = items(tmp_path / "a.rst", text)
    assert (document.text, document.title, document.published_at) == (text, title, date)
    assert capsys.readouterr().err == ""


def test_restructured_text_includes_no_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("Secret\n======\n")
    text = f".. include:: {other}\n\n.. |a| raw:: html\n   :file: {other}\n\nOwn |a|\n=======\n"
    [document] = items(tmp_path / "a.rst", text)
    assert (document.text, document.title) == (text, "Own a")


def test_restructured_text_with_fields_that_cannot_be_taken(tmp_path):
    assert "--scope" in refusal(tmp_path / "a.rst", "Plan\n====\n\n:Policy scope: deals\n")
    assert "--dates" in refusal(tmp_path / "a.rst", ":date: 01/02/2024\n")
