"""The text that is stored for a PDF, and the terms under which it is found."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger.text import words
from tests.support.documents import CASE_FILES, drawn_pdf, needs_case_files
from tests.support.files import pdf
from tests.support.reading import items


@pytest.fixture
def shown(tmp_path):
    def text(*arguments, **options):
        [document] = items(tmp_path / "a.pdf", drawn_pdf(*arguments, **options))
        return document.text

    return text


def lines(*texts):
    return " T* ".join(f"({text}) Tj" for text in texts)


def small(text, rise):
    return f" /F 7 Tf {rise} Ts ({text}) Tj 0 Ts /F 10 Tf "


def field(entries, x, y, width=100):
    return f"/Subtype /Widget /Rect [{x} {y - 3} {x + width} {y + 10}] {entries}"


def box(name, state, x, y):
    return field(f"/FT /Btn /T ({name}) /V /{state} /AS /{state}", x, y, 10)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (f"(It holds 10) Tj {small(4, 4)} ( litres.) Tj", "It holds 10^4 litres."),
        (f"(75) Tj {small('2,3', 3.5)} (.) Tj T* (Next) Tj", "75^(2,3).\nNext"),
        ("(10) Tj /F 7 Tf 11.2 4 Td (-3) Tj /F 10 Tf 9 -4 Td (bar) Tj", "10^-3 bar"),
        (f"{small(2, 4)} (75 is rounded) Tj", "^(2)75 is rounded"),
        (f"(CO) Tj {small(2, -2)} ( on the 1) Tj {small('st', 4)}", "CO2 on the 1st"),
        (f"(A) Tj {small('CME', 0)} T* {small('Small print', 0)}", "ACME\nSmall print"),
    ],
)
def test_raised_and_lowered_letters(shown, content, text):
    assert shown(content) == text


def test_ligatures_are_spelt_out(shown):
    font = "/Encoding << /Differences [128 /fi /ffi] >>"
    assert shown(lines("The \\200nance o\\201ce"), font=font) == "The finance office"
    assert shown(lines("The \\014nance o\\016ce")) == "The finance office"


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        (["A turbine. The tur-", "bine turns."], "A turbine. The turbine turns."),
        (["Re-sign or re-", "sign."], "Re-sign or re-sign."),
        (["The Smith-", "Jones bill on COVID-", "19."], "The Smith-Jones bill on COVID-19."),
        (["A well-", "known tur-", "bine."], "A well-\nknown tur-\nbine."),
        (["In 1020, pages 10-", "20."], "In 1020, pages 10-\n20."),
    ],
)
def test_a_broken_word_is_mended_where_its_spelling_is_known(shown, printed, text):
    assert shown(lines(*printed)) == text


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("A well-\nknown tur-\nbine.", "well-known turbines"),
        ("tur\u2010 \r\n  bine and in-\n\nlet", "turbine inlet"),
        ("tur\xadbine in\xad\nlet", "turbine inlet"),
        ("The ﬁnance oﬃce", "finance office"),
        ("75² vans of the fleet³", "75 fleet"),
    ],
)
def test_a_word_is_found_however_it_was_printed(text, query):
    assert set(words.terms(query)) <= set(words.terms(text))


def test_a_word_stays_on_the_page_where_it_starts(tmp_path):
    [document] = items(tmp_path / "a.pdf", pdf("A turbine. The tur-", "bine turns."))
    assert (document.text, document.page_starts) == ("A turbine. The turbine\n\nturns.", [0, 24])


def test_a_broken_name_is_one_mention():
    assert words.mentions("by Nordic Tur-\nbines") == words.mentions("by Nordic Turbines")


def test_values_stand_beside_their_labels(shown):
    content = lines("Name:", "Country:", "PIN:") + " 250 28 Td (Staff:) Tj -250 -70 Td (Remarks) Tj"
    assert shown(
        content,
        field("/FT /Tx /T (c) /V (12)", 340, 700),
        field("/FT /Tx /T (a) /V <FEFF00C500730061>", 120, 700),
        field("/FT /Ch /Ff 131072 /T (b) /V (NO) /Opt [[(SE) (Sweden)] [(NO) (Norway)]]", 120, 686),
        field("/FT /Tx /Ff 8192 /T (pin) /V (no)", 120, 672),
        field("/FT /Tx /F 2 /T (hidden) /V (no)", 120, 672),
        field("/FT /Tx /T (d) /V (Late\\ragain)", 50, 614),
        field("/FT /Tx /T (e) /TU (Order number) /V (417)", 50, 300),
    ).split("\n") == ["Name: Åsa", "Country: Norway", "PIN:", "Staff: 12", "Remarks Late again", "Order number: 417"]


@pytest.mark.parametrize("has_form", [True, False])
def test_boxes_and_blanks_within_a_line(shown, has_form):
    content = "(Insured:) Tj 70 0 Td (Yes) Tj 50 0 Td (No) Tj -120 -20 Td (I, __________, agree.) Tj"
    fields = box("y", "Off", 106, 700), box("n", "On", 156, 700), field("/FT /Tx /T (i) /V (Ann)", 58, 680, 55)
    assert shown(content, *fields, has_form=has_form) == "Insured: [ ] Yes [x] No\nI, Ann __________, agree."


def test_text_that_was_typed_on_the_page(shown):
    assert shown(lines("Town:"), "/Subtype /FreeText /Rect [90 697 150 710] /Contents (Oslo)") == "Town: Oslo"


def test_files_are_read_from_several_threads(tmp_path):
    def read(number):
        return items(tmp_path / f"{number}.pdf", drawn_pdf(lines(f"Page {number}")))[0].text

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(40))) == [f"Page {number}" for number in range(40)]


@needs_case_files
def test_shared_cases():
    [form], [broken] = items(CASE_FILES / "filled-form.pdf"), items(CASE_FILES / "hyphens.pdf")
    assert form.text.endswith("Company name: Quillon Tools Ltd\nHead office: Tromso\nNumber of staff: 85")
    assert set(words.terms("acquired pharmaceuticals anticoagulants")) <= set(words.terms(broken.text))


def test_arabic_that_was_drawn_from_the_left_is_read_from_the_right(shown):
    glyphs = (f"/Span << /ActualText <FEFF{ord(each):04X}> >> BDC ({n}) Tj EMC" for n, each in enumerate("مرحب"[::-1]))
    assert shown(" ".join(glyphs)) == "مرحب"


def test_a_page_that_is_mostly_a_table_keeps_its_rows(shown):
    rows = [("A", "B", "C"), ("12", "", "34"), ("5", "6", "7")]
    cells = " ".join(
        f"1 0 0 1 {50 + 80 * x} {680 - 18 * y} Tm ({cell}) Tj"
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    )
    assert shown(f"(Vans) Tj {cells}") == "Vans\nA B C\n12 34\n5 6 7"


def test_a_subscript_half_a_line_down_stays_in_its_word(shown):
    assert shown(f"(H) Tj {small(2, -5)} (O and CO) Tj {small(2, -5)} ( gas) Tj") == "H2O and CO2 gas"
