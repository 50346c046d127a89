"""Folders, ids, text, HTML and PDF."""

import subprocess
import sys
import tracemalloc

import pytest

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates
from ledger.ingesting.readers import Note
from tests.support.files import pdf
from tests.support.reading import items, refusal


def test_a_folder_is_walked_in_order_past_its_problems(tmp_path):
    for name, content in {"b/z.TXT": "z", "a.txt": b"\xff", "c.png": "x", "d.md": " \n", ".git/e.txt": "e"}.items():
        items(tmp_path / name, content)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "f.txt").symlink_to("f.txt")
    bad, document, unknown, empty, link = items(tmp_path, root=tmp_path)
    assert "UTF-8" in bad.reason
    assert (document.document_id, document.title, document.source_id) == ("b/z.TXT", "z.TXT", "files")
    assert isinstance(unknown, Note)
    assert empty == Note("passed over: it has no text")
    assert "cannot be read" in link.reason


def test_a_named_file_that_gives_nothing_is_an_error(tmp_path):
    assert ".pdf" in refusal(tmp_path / "a.png", "x")
    assert "no text" in refusal(tmp_path / "a.txt", "")
    assert "cannot be read" in refusal(tmp_path / "missing.txt")
    assert "--root" in refusal(tmp_path / "a.txt", "x", root=tmp_path / "other")


def test_long_ids_are_shortened_and_stay_apart(tmp_path):
    [one], [other] = (items(tmp_path / ("x" * 200) / name / ("y" * 200) / "a.txt", "text") for name in "12")
    assert one.document_id != other.document_id
    assert len(one.document_id) == limits.ID_LENGTH


def test_markdown_is_kept_exactly(tmp_path):
    text = "---\r\ntitle: Acme: a history\r\ndate: '2024-04-01' # sure\r\n---\r\n# Other\r\n"
    path = tmp_path / "a b.md"
    [document] = items(path, "\ufeff" + text, published_at="2020", policy_scope=["deals"])
    assert (document.text, document.title, document.published_at) == (text, "Acme: a history", "2024-04-01")
    assert (document.document_id, document.uri, document.policy_scope) == (str(path), path.as_uri(), ["deals"])
    [document] = items(path, "```\n# code\n```\n\nThe *real* one\n===\n", published_at="2020")
    assert (document.title, document.published_at) == ("The real one", "2020")


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.csv", "a.json", "a.jsonl"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_one_error(tmp_path, name, encoding):
    assert "--encoding" in refusal(tmp_path / name, ("text\n" + "plain\n" * 5000 + "café\nthé\n").encode(encoding))


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.txt", "%s"),
        ("a.html", "<p>%s"),
        ("a.csv", "text\n%s"),
        ("a.json", '{"text": "%s"}'),
        ("a.jsonl", '{"text": "%s"}'),
    ],
)
def test_other_encodings_give_the_same_text(tmp_path, name, frame):
    [marked] = items(tmp_path / name, (frame % "東京").encode("utf-16"))
    [named] = items(tmp_path / name, (frame % "東京").encode("shift_jis"), encoding="shift_jis")
    assert marked.text.strip() == named.text.strip() == "東京"


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(500_000_000)
    tracemalloc.start()
    try:
        assert "limit" in refusal(tmp_path / "a.txt")
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()


def test_html_gives_what_is_visible(tmp_path):
    page = """<title>A &amp; B</title><meta property="article:published_time" content="2024-04-01T09:30:00Z">
        <h1>Head</h1><script>no</script><style>no</style><template>no</template><!-- no -->
        <p>One <b>bo</b>ld
        line<br>two<span hidden>no</span><i style="color:red; DISPLAY: none">no</i></p>
        <table><tr><th>a</th> <th> b </th><th>c</th><tr><td>1<td><td>3</table><pre>x\n  y</pre><ul><li>i<li>j</ul>"""
    [document] = items(tmp_path / "a.HTML", page)
    assert document.text == (
        "# Head\n\nOne bold line\ntwo\n\n| a | b | c |\n| --- | --- | --- |\n| 1 |  | 3 |\n\n"
        "```\nx\n  y\n```\n\n- i\n- j"
    )
    assert (document.title, document.published_at) == ("A & B", "2024-04-01T09:30:00Z")


def test_deep_html_with_linked_data(tmp_path):
    page = '<script type="application/ld+json">{"datePublished": "2023-02-03"}</script>' + "<div>" * 3000 + "deep"
    [document] = items(tmp_path / "a.html", page)
    assert (document.text, document.published_at) == ("deep", "2023-02-03")


@pytest.mark.parametrize("password", [None, ""])
def test_pdf_pages(tmp_path, password):
    document, note = items(tmp_path / "a.pdf", pdf("First", "", "Th\\000ird", password=password))
    assert (document.text, document.page_starts, document.title) == ("First\n\n\n\nThird", [0, 7, 9], "Report")
    assert "1 of 3 pages (2)" in note.text


def test_pdfs_that_cannot_be_read(tmp_path):
    assert "encrypted" in refusal(tmp_path / "a.pdf", pdf("Text", password="secret"))
    assert "damaged" in refusal(tmp_path / "a.pdf", pdf("Text")[:200])
    assert "OCR" in refusal(tmp_path / "a.pdf", pdf("", ""))


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("13/02/2024", "2024-02-13"),
        ("2/13/2024", "2024-02-13"),
        ("2024/2/1", "2024-02-01"),
        ("1 Feb 2024", "2024-02-01"),
        ("April 2024", "2024-04"),
        ("Mon, 01 Apr 2024 09:30:00 GMT+0200", "2024-04-01T09:30:00+02:00"),
        (1711963800, "2024-04-01T09:30:00+00:00"),
        (1711963800000, "2024-04-01T09:30:00+00:00"),
    ],
)
def test_dates(given, meant):
    assert dates.read(given, "date") == meant


@pytest.mark.parametrize(
    "given", ["01/02/2024", "13/02/24", "45383", "10:30", "1 Feb 2024 10:00 CST", "2024-13-01", "202404010930"]
)
def test_doubtful_dates_are_refused(given):
    with pytest.raises(InvalidInput, match=f"^when: '{given}'"):
        dates.read(given, "when")


def test_heavy_libraries_wait_for_first_use():
    heavy = {"pypdfium2", "turbohtml", "mammoth", "docutils"}
    heavy |= {"yaml", "markdown_it", "dateutil", "semantic_text_splitter", "pyarrow"}
    code = "import sys, ledger.ingesting.readers, ledger.text.chunking; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_lock_file_of_an_open_word_file_is_hidden(tmp_path):
    (tmp_path / "~$plan.docx").write_bytes(b"\x03Ann" + bytes(50))
    (tmp_path / "a.txt").write_text("a")
    assert [each.text for each in items(tmp_path)] == ["a"]


def test_front_matter_in_toml(tmp_path):
    [document] = items(tmp_path / "a.md", '+++\ntitle = "Plan"\ndate = 2020-01-02T09:00:00+01:00\n+++\n# Other\n')
    assert (document.title, document.published_at) == ("Plan", "2020-01-02 09:00:00+01:00")
    assert "--scope" in refusal(tmp_path / "a.md", '+++\npolicy_scope = ["hr"]\n+++\nPay\n')
    [document] = items(tmp_path / "a.md", "+++\nOnly text\n+++\n")
    assert document.title == "a.md"


def test_a_speaker_may_be_given_as_the_sender(tmp_path):
    chat = '{"messages": [{"id": 1, "type": "message", "from": "Ann", "text": ["In ", {"text": "Oslo"}]}]}'
    [document] = items(tmp_path / "a.json", chat)
    assert document.text.split() == ["Ann:", "In", "Oslo"]
