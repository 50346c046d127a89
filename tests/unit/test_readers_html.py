"""The text that is stored for a web page."""

import time

import pytest

from tests.support.documents import CASE_FILES, needs_case_files
from tests.support.reading import items, refusal


@pytest.fixture
def shown(tmp_path):
    def text(markup):
        [document] = items(tmp_path / "a.html", markup)
        return document.text

    return text


def table(*rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("5 × 10<sup>9</sup> cells", "5 × 10^9 cells"),
        ("10<sup>-</sup><sup><b>3</b> </sup>bar", "10^-3 bar"),
        ("2<sup>n + 1</sup>, 2<sup>2<sup>n</sup></sup>, 3<sup>2</sup>5", "2^(n + 1), 2^(2^n), 3^(2)5"),
        ("10<span style='vertical-align: super'>4</span>", "10^4"),
        ("<style>.a{color:red}.c3,.c4{vertical-align:super}</style>10<span class='a c4'>4</span>", "10^4"),
        ("the 2<sup>nd</sup> Acme<sup>®</sup> van", "the 2nd Acme® van"),
        ("CO<sub>2</sub>, 101<sub>2</sub>, x<sub>i</sub>, log<sub>2</sub>8", "CO2, 101_2, x_i, log_(2)8"),
        ("75<sup><a href='#n'>2</a></sup> vans", "75[2] vans"),
        ("75<a href='#n'><sup>2</sup></a> vans", "75[2] vans"),
        ("75<sup><a href='#n'><span>[</span>2]</a></sup><sup><a href='#m'>[3]</a></sup>", "75[2][3]"),
        ("75<a href='#n'>2</a> vans, in part <a href='#p'>4</a>", "75[2] vans, in part 4"),
        ("<a href='#top'>10<sup>3</sup> ways</a>", "10^3 ways"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup><annotation>no</annotation></math>", "10^3"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></mfrac></math>", "2 1/(n+1)"),
        ("$<del>50</del><ins>40</ins>, <s>not <b>yet</b> </s>paid", "$~~50~~40, ~~not yet~~ paid"),
        ("<div style='text-decoration:line-through'><p>One<p>Two</div>Three", "~~One~~\n\n~~Two~~\n\nThree"),
        ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp></ruby>", "東(とう)"),
        ("1<span style='display:block'>2</span>3<img src=x>4", "1\n2\n3 4"),
        ("pharma&shy;cy, a_b *c* <a href='https://example.org/'>d</a>", "pharmacy, a_b *c* d"),
        ("Town <input value=Oslo><input type=hidden value=no><input type=checkbox checked>Paid", "Town Oslo [x] Paid"),
        ("Size <select><option>S<option selected>M</select>", "Size M"),
        ("<h2>Costs<br>in 2024<a href='#c'>¶</a></h2><h3></h3><p>Low", "## Costs in 2024\n\nLow"),
        ("<p>a<p># of vans", "a\n\n\xa0# of vans"),
        ("<pre># no heading\n```\n 10<sup>2</sup></pre>", "````\n# no heading\n```\n 10^2\n````"),
        ("<ol start=4><li>a<ul><li>b</ul><li hidden>no<li><p>c<li value=9>d</ol>", "4. a\n  - b\n\n5. c\n\n9. d"),
        ("<ol type=I reversed><li>a<li>b</ol>", "II. a\nI. b"),
    ],
)
def test_text_keeps_its_meaning(shown, markup, text):
    assert shown(markup) == text


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (
            "<tr><th>A<th>B<th>C<tr><td>1<td rowspan=0>2<td>3<tr><td>4<td>5<tr><td colspan=99>Rest",
            table("ABC", "123", "425", ["Rest", "", ""]),
        ),
        ("<tr><th>A<th>B<th>C<tr><td colspan=2 rowspan=2>1<td>2<tr><td>3", table("ABC", "112", "113")),
        (
            "<caption>Sales</caption><tr><th colspan=3>In euros<tr><th rowspan=2>Town<th colspan=2>2024"
            "<tr><th>H1<th>H2<tr><th>Oslo<td>1<td>2",
            "Sales\nIn euros\n\n" + table(["Town", "2024 / H1", "2024 / H2"], ["Oslo", "1", "2"]),
        ),
        (
            "<tr><td><td colspan=2>Vans<tr><td><td>2023<td>2024<tr><td>Oslo<td>1<td>2",
            table(["", "Vans / 2023", "Vans / 2024"], ["Oslo", "1", "2"]),
        ),
        (
            "<tfoot><tr><td>5<td>6</tfoot><tbody><tr><td>1<td rowspan=7>2<tr><td>3</tbody><thead><tr><td>A<td>B",
            table("AB", "12", "32", "56"),
        ),
        ("<tr><th colspan=2>A<th>B<tr><td>1<td>2<td>3<tr><td colspan=2>4<td>5", table("AAB", "123", ["4", "", "5"])),
        ("<tr><th>Born<td>1970<tr><th>Town<td>Oslo", table(["", ""], ["Born", "1970"], ["Town", "Oslo"])),
        (
            "<tr><th>A<th>B<th>C<tr><td><h3>x</h3><ul><li>y<li>z</ul><td>New<br>York<td>12<br>30",
            table("ABC", ["x; y; z", "New York", "12; 30"]),
        ),
        ("<tr><th>A<th hidden>no<th>B<tr><td>a|b<td hidden>no<td><img alt=Yes>", table("AB", ["a｜b", "Yes"])),
        (
            "<tr><th>A<th>B<tr><td>1<td><table><tr><th>x<th>y<tr><td>2<td>3<tr><td>4<td>5</table>",
            table("AB", ["1", "x: 2, y: 3; x: 4, y: 5"]),
        ),
        (
            "<tr><td>Menu<td><h1>Fleet</h1><table><tr><td>A<td>B<tr><td>1<td>2</table><tr><td colspan=2>Foot",
            f"Menu\n\n# Fleet\n\n{table('AB', '12')}\n\nFoot",
        ),
        ("<tr><td><p>One<p>Two", "One\n\nTwo"),
        ("<tr><td>Total<td>12", "Total\t12"),
    ],
)
def test_each_cell_is_under_its_own_header(shown, rows, text):
    assert shown(f"<table>{rows}</table>") == text


def test_a_page_with_no_title_takes_its_main_heading(tmp_path):
    [document] = items(tmp_path / "a.html", "<pre># code</pre><h2>Menu</h2><h1>Fleet<a href='#f'>¶</a></h1>")
    assert document.title == "Fleet"


@pytest.mark.parametrize("opening", ["<div>", "<font size=2><div>", "<ul><li>", "<span></i>", "<blockquote>"])
def test_unclosed_tags_take_linear_time_and_spoil_nothing(shown, opening):
    ending = "<div hidden><div>no</div>no</div><script>no</script><p>10<sup>2</sup> &lt;b&gt;"
    ending += "<table><tr><td>A<td>B<tr><td>1<td>2</table>"

    def seconds(count):
        start = time.process_time()
        assert shown(opening * count + ending).endswith(f"10^2 <b>\n\n{table('AB', '12')}")
        return time.process_time() - start

    assert "no" not in shown(opening * 600 + ending)
    assert seconds(16_000) < 24 * seconds(2_000) + 0.1


def test_pages_past_a_limit_are_refused(tmp_path):
    assert "limit of 500" in refusal(tmp_path / "a.html", "<table><tr><td>x" * 200)
    spans = "<table><tr><td>A<td>B<tr><td rowspan=0>" + "x" * 100_000 + "<tr><td>1" * 200
    assert "merged cells" in refusal(tmp_path / "a.html", spans)


@needs_case_files
@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("superscripts.html", ["holds 10^6 litres", "employs 240[3] people"]),
        ("merged-cells.html", ["| Region | Depot | Vans | Drivers |", "| North | Birch | 7 | 18 |", "l | 19 | 48 |"]),
        ("paragraph-cells.html", ["| Alder |  | 30 |\n| Birch | 7 | 18 |"]),
    ],
)
def test_shared_cases(name, lines):
    [document] = items(CASE_FILES / name)
    assert [line for line in lines if line not in document.text] == []
