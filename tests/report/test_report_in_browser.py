"""Reports, opened from their files in headless Chromium."""

import socketserver
import threading
from dataclasses import replace
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from ledger import ALL_SCOPES, Ledger
from ledger.jobs.workers import FACT_WORKERS
from ledger.report import contents
from tests.support.browser import fits
from tests.support.common import ACME, DATA, HQ, WordEmbedder, disputed, link, needs_data, one_at_a_time, say, work
from tests.support.explorer import chosen_words, cut_off, open_tab, printed, rows
from tests.support.saltmarsh import TENANT, saltmarsh


@pytest.fixture
def opened(browser, tmp_path):
    """Writes a report and opens it. Any request, dialog, script error or breach of the policy fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    path = tmp_path / "report.html"
    page.troubles = []
    page.on("request", lambda request: request.url == path.as_uri() or page.troubles.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda trouble: page.troubles.append(str(trouble)))

    def show(repo, **asked):
        repo.report(path, **asked)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert page.troubles == []


@pytest.fixture(scope="module")
def example(browser, cluster):
    name, _ = saltmarsh(cluster)
    with Ledger.connect(cluster.url(name), WordEmbedder()) as db:
        yield db.repository(TENANT, ["default"])


@pytest.fixture
def listener():
    """The address of a server of our own, and the list of those who connected to it."""
    callers = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda _socket, caller, _server: callers.append(caller)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_address[1]}", callers
        server.shutdown()


def cite(repo, document, text, spans):
    repo.add_document(document, text, source_id="registry")
    shared = {"subject_id": ACME, "predicate": "SAYS", "source_document_id": document, "extractor_version": "test"}
    outcomes = repo.append(
        {**shared, "value": name, "source_span": {"start": start, "end": end}} for name, (start, end) in spans.items()
    )
    assert {each.status for each in outcomes} == {"created"}


def test_from_the_graph_a_conflict_or_a_version_to_the_quote(example, opened):
    page = opened(example, valid_at="2024-07-01")
    expect(page.locator(".node")).to_have_count(20)
    colours = page.locator(".node").evaluate_all("nodes => nodes.map(node => getComputedStyle(node).fill)")
    assert len(set(colours)) == page.locator("#communities button").count() == len(example.communities(0)) == 4

    page.locator("#communities button", has_text="Norhaven Port").click()
    expect(rows(page, "Brightwell")).to_have_count(0)
    expect(page.locator(".node:not(.c0)")).to_have_attribute("aria-label", "Saltmarsh Energy")
    page.locator('.node[aria-label="Tern Marine"]').click()
    rows(page).click()
    assert chosen_words(page) == "Tern Marine runs its tugs"
    page.get_by_role("button", name="Clear").click()

    open_tab(page, "Conflicts")
    expect(page.locator("#list h3")).to_have_count(3)
    rows(page, "450").click()
    assert chosen_words(page) == "Gannet Bank wind farm, rated at 450 MW"
    page.locator("#evidence .chip", has_text="420").click()
    expect(page.locator("#text-heading h2")).to_have_text("Annual filing, 2024")

    open_tab(page, "Timeline")
    hull, leeds = rows(page, "Hull"), rows(page, "Leeds")
    expect(hull).to_contain_text("2016 to 2022-09-01overtaken")
    before, after = (
        row.locator("polyline").evaluate("line => [...line.points].map(point => [point.x, point.y])")
        for row in (hull, leeds)
    )
    assert before[-1][0] == pytest.approx(after[0][0])
    assert after[0][1] < before[0][1] < before[-1][1]  # Up is less.
    leeds.click()
    expect(page.locator("#evidence")).to_contain_text("Score 0.92, decayed from 0.97")
    page.locator(".claim", has_text="courier").click()
    assert chosen_words(page) == "moved its head office to Leeds on 1 September"


def test_search_and_filters_by_keyboard_alone(example, opened):
    page = opened(example, valid_at="2024-07-01")
    press = page.keyboard.press
    press("/")
    page.keyboard.type("GEARBÓXES ferrum")
    expect(page.locator("#matches")).to_have_text("1 of 34 statements")
    expect(page.locator(".node")).to_have_count(2)
    press("Escape")
    press("Tab")
    page.keyboard.type("expired")
    expect(rows(page)).to_contain_text(["seabed survey"])
    press("Escape")

    def tab_to(selector):
        for _ in range(12):
            press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}.")

    tab_to(".node")
    press("Enter")
    expect(page.locator("#chips")).to_contain_text("entity: Saltmarsh Energy")
    expect(page.locator(".node:focus")).to_have_count(1)
    tab_to("[role=tab]")
    press("ArrowRight")
    press("ArrowRight")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Conflicts 1")
    tab_to(".row")
    press("ArrowDown")
    assert chosen_words(page) == "It now has 280 staff"
    tab_to("mark")
    press("Enter")
    expect(page.locator("#evidence h2")).to_contain_text("Ada Okafor")


def test_a_zoomed_graph_is_dragged_without_pressing_a_node(example, opened):
    page = opened(example, entity="org:saltmarsh")
    page.get_by_label("Zoom in").click()
    node = page.locator('.node[aria-label="Saltmarsh Energy"]')
    node.hover()
    box = node.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + 40, box["y"] + box["height"] / 2, steps=2)
    page.mouse.up()
    assert node.bounding_box()["x"] == pytest.approx(box["x"] + 40, abs=3)
    expect(page.locator("#chips")).to_be_empty()


def test_a_narrow_screen_needs_no_sideways_scrolling(example, opened):
    page = opened(example, entity="org:saltmarsh")
    page.set_viewport_size({"width": 380, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    for node in page.locator(".node").all():
        expect(node).to_be_in_viewport(ratio=0.9)


def test_overlapping_spans_count_code_points(repo, opened):
    text = "\r\n😀😀 one\r\n👩‍👩‍👧 two é 漢字\rthree 𝔘 one\n"
    two = text.index("two")
    spans = {
        "all": (0, len(text)),
        "left": (3, two + 3),
        "right": (two, text.index("𝔘") + 1),
        "inner": (two, two + 3),
        "twin": (two, two + 3),
        "last": (text.rindex("one"), len(text) - 1),
    }
    cite(repo, "odd", text, spans)
    page = opened(repo, document="odd")
    assert page.locator("#text").text_content() == text
    for name, (start, end) in spans.items():
        rows(page, f"“{name}”").click()
        assert chosen_words(page) == page.locator(".claim .quoted").text_content() == text[start:end]

    reached = set()
    for _ in range(5):
        page.locator("mark", has_text="two").click()
        reached.add(page.locator("#evidence h2 > bdi").last.text_content())
    assert reached == {f"“{name}”" for name in spans if name != "last"}
    expect(page.locator("#overlaps .row")).to_have_count(5)


def test_a_long_text_is_cut_to_its_quotes_with_a_visible_note(repo, opened, monkeypatch):
    monkeypatch.setattr(contents, "LIMITS", replace(contents.LIMITS, text_length=1000, quote_length=50))
    text = "".join(f"😀 line {n:04}\r\n" for n in range(3000))
    spans = {f"quote {n}": (1300 * n, 1300 * n + 11) for n in range(30)}
    cite(repo, "long", text, {**spans, "wide": (1000, 2000)})
    page = opened(repo, whole_texts=True)
    expect(page.locator(".notes")).to_contain_text("Left out: all but the passages around the quotes")
    for n in (29, 0, 15):
        rows(page, f"“quote {n}”").click()
        assert chosen_words(page) == f"😀 line {100 * n:04}"
        expect(page.locator("mark.chosen").first).to_be_in_viewport()
    rows(page, "“wide”").click()
    assert chosen_words(page) == text[1000:1461]
    gaps = [int(each.split()[0].replace(",", "")) for each in page.locator(".gap").all_text_contents()]
    assert sum(gaps) + len("".join(page.locator(".piece").all_text_contents())) == len(text)


def test_quotes_are_marked_in_their_sentences_and_a_whole_chunk_is_left_out(repo, opened):
    text = "😀 Bolt left. Acme is in 😀 Oslo now. Cog is late. Acme makes anvils."
    cite(repo, "memo", text, {word: (text.index(word), text.index(word) + len(word)) for word in ("Oslo", "anvils")})
    wide = {"source_document_id": "memo", "quote": text, "qualifiers": {"evidence": "chunk-wide"}}
    repo.append([{"subject_id": ACME, "predicate": "SAYS", "value": "wide", "extractor_version": "test", **wide}])
    page = opened(repo, entity=ACME)
    for word in ("Oslo", "anvils"):
        rows(page, f"“{word}”").click()
        assert chosen_words(page) == word
    expect(page.locator(".piece")).to_have_text(["Acme is in 😀 Oslo now.", "Acme makes anvils."])
    rows(page, "“wide”").click()
    expect(page.locator(".claim")).to_contain_text("It has no exact quote")
    assert chosen_words(page) == ""


def test_a_direction_override_does_not_reverse_a_quote(repo, opened):
    cite(repo, "d", "It has \u202e 150 staff", {"first digit": (9, 10), "last digit": (11, 12)})
    first, last = (mark.bounding_box()["x"] for mark in opened(repo, document="d").locator("mark").all())
    assert first < last


def test_hostile_text_is_shown_as_text(db, opened, listener):
    url, callers = listener
    hostile = (
        f"</script></title><!--<script><img src={url} onerror=alert(1)>\"'><link rel=stylesheet href={url}>"
        "&lt; {{7*7}} ${1} \\u003c \u2028\u202e"
    )
    scope = "<b>scope</b>"
    repo = db.repository("</title><b>tenant</b>", [scope])
    repo.set_vocabulary({"version": "1", "predicates": {hostile: {"cardinality": "one", "half_life_days": 9}}})
    repo.add_document(hostile, hostile, source_id=hostile, title=hostile, uri=url)
    repo.add_entities([{"entity_id": each, "name": hostile, "type": hostile} for each in (hostile, "__proto__")])
    claim = {"subject_id": hostile, "predicate": hostile, "source_document_id": hostile, "quote": hostile}
    claim |= {"extractor_version": hostile, "qualifiers": {hostile: hostile}}
    repo.append(
        [
            {**claim, "object_id": "__proto__", "claim_id": hostile},
            {**claim, "value": hostile, "confidence": 0.9},
            {**claim, "value": 12345678901234567, "claim_id": "refused"},
        ]
    )
    repo.reject("refused", hostile)
    work(db, only=[*FACT_WORKERS, "communities"])

    for focus in ({"entity": hostile}, {"document": hostile}, {}):
        page = opened(repo, **focus)
        title = hostile if focus else "</title><b>tenant</b>"
        assert page.locator("h1").text_content() == title
        assert page.locator("title").first.text_content() == f"{title} · claim-ledger"
    for tab in ("Documents", "Conflicts", "Timeline", "Facts"):
        open_tab(page, tab)
        assert hostile in page.locator("#list").text_content()
    rows(page, "12345678901234567").click()
    assert page.locator("#text").text_content() == hostile
    for part in ("#evidence", "#text-heading", "#communities", "#graph", "#predicate", "#source"):
        assert hostile in page.locator(part).text_content(), part
    expect(page.locator("#reading")).to_contain_text(scope)
    page.select_option("#source", index=1)
    expect(page.locator("#matches")).to_have_text("3 of 3 statements")
    assert page.locator("img, link, a:not([href^='#fact=']), [onerror], #reading b").count() == 0
    assert (page.locator("script").count(), callers, page.troubles) == (2, [], [])

    # Were markup ever to get in, the policy would still keep it from running or calling out.
    outcomes = page.evaluate(
        """async url => Promise.all([
            () => { document.body.innerHTML = "<b>x</b>" },
            () => { document.createElement("script").text = "1" },
            () => fetch(url, {mode: "no-cors"}),
            () => Object.assign(new Image(), {src: url}).decode(),
        ].map(async attempt => { try { await attempt(); return "allowed" } catch { return "refused" } }))""",
        url,
    )
    assert (outcomes, callers) == (["refused"] * 4, [])
    page.wait_for_timeout(50)
    page.troubles.clear()


def test_a_page_with_little_or_nothing_in_it(db, repo, opened):
    repo.add_document("bare", "Nothing was claimed.", source_id="registry")
    repo.add_document("blank", "", source_id="registry")
    assert opened(repo, document="bare").locator("#text").text_content() == "Nothing was claimed."
    expect(opened(repo, document="blank").locator("#evidence")).to_have_text("No claim here cites this text.")
    page = opened(repo)
    open_tab(page, "Timeline")
    expect(page.locator("#evidence")).to_have_text("There are no claims to show.")

    link(repo, [("self", "self")])
    one_at_a_time(repo, half_life_days=365_000, ttl_days=365_000)
    say(repo, ACME, HQ, value="ancient", valid_from="0001", valid_to="0001-03", observed_at="0001")
    say(repo, ACME, HQ, value="distant", observed_at="9998")
    work(db, only=["validate", "promote"])
    page = opened(repo)
    expect(page.locator("#communities")).to_contain_text("None yet")
    expect(page.locator(".node")).to_be_in_viewport()
    open_tab(page, "Timeline")
    expect(rows(page, "ancient")).to_contain_text("0001 to 0001-03")
    expect(page.locator("polyline")).to_have_count(2)


@pytest.mark.long
@needs_data
def test_redocred_fits_whole_in_a_small_page(db, repo, opened):
    repo.load(DATA / "redocred")
    work(db, only=["validate", "promote"])
    page = opened(repo, whole_texts=True)
    expect(page.locator("#matches")).to_have_text("16,841 statements")
    expect(page.locator("#graph-note")).to_contain_text("60 of 5,056 entities")
    assert page.locator(".notes").count() == 0
    assert page.locator("*").count() < 3000
    page.get_by_role("button", name="Show more").click()
    expect(rows(page)).to_have_count(200)
    page.select_option("#predicate", "EDUCATED_AT")
    page.fill("#search", "alger toronto")
    expect(rows(page).first).to_contain_text("Alger", timeout=30_000)
    rows(page, "University of Toronto").first.click()
    assert "University of Toronto" in chosen_words(page)
    expect(page.locator("mark.chosen").first).to_be_in_viewport()


def test_units_denials_contests_and_terms_are_shown(db, repo, opened):
    disputed(db, repo)
    # Its end contests the other's word, as a denial that has no version of its own.
    say(repo, "ann", "LEADS", ACME, valid_from="2010", observed_at="2024")
    say(repo, "ann", "LEADS", ACME, valid_from="2010", valid_to="2019", source="blog")
    work(db, only=["validate", "promote"])
    page = opened(repo)
    expect(page.locator("#reading")).to_contain_text("version 2")
    rows, evidence = page.locator("#list .row"), page.locator("#evidence")
    rows.filter(has_text="5 USD").filter(has_text="contested").click()
    expect(evidence).to_contain_text("Belief 0.78.")
    expect(evidence).to_contain_text("It beats 5 JPY because it has more evidence")
    rows.filter(has_text="org:bolt").click()
    expect(evidence.locator("h2")).to_have_text("org:acme OWNS not org:bolt")
    rows.filter(has_text="not org:acme").click()
    expect(evidence).to_contain_text("Its source says that the value ended on 2020-01-01")

    page.get_by_role("tab", name="Conflicts").click()
    expect(rows.filter(has_text="org:cog").locator(".badge")).to_have_text(["upheld", "denied"])
    page.get_by_role("tab", name="Timeline").click()
    expect(rows.filter(has_text="active").locator("small")).to_have_text(["2018 to 2020-01-01", "from 2021-01-01"])
    expect(page.locator(".track.denial")).to_have_count(3)
    page.get_by_role("tab", name="Facts").click()
    page.select_option("#status", "contested")
    expect(rows).to_have_count(3)


def test_links_history_and_evidence_that_follows_the_filter(example, opened):
    page = opened(example, valid_at="2024-07-01", whole_texts=True)
    heading, cards = page.locator("#evidence h2"), page.locator(".claim")
    start = heading.text_content()
    address = page.url + rows(page, "450").get_attribute("href")
    rows(page, "450").click()
    assert page.url == address
    rows(page, "HEADQUARTERED_IN Leeds").click()
    page.go_back()
    expect(heading).to_contain_text("450")
    page.go_back()
    expect(heading).to_have_text(start)
    for link_to_it in (address, address.split("&")[0] + "&claim=gone"):
        page.goto("about:blank")
        page.goto(link_to_it)
        expect(heading).to_contain_text("CAPACITY_MW")
        expect(page.locator("#list [aria-current=true]")).to_be_in_viewport()
    expect(page.locator("#evidence")).to_contain_text("The claim that this link names is not in this report.")
    page.goto(address.split("#")[0] + "#fact=gone")
    expect(page.locator("#detail")).to_have_text(
        "← Back to the listThe fact that this link names is not in this report."
    )

    page.fill("#search", "head office september")
    expect(cards).to_contain_text(["courier"])
    assert page.locator("mark").all_text_contents() == ["moved its head office to Leeds on 1 September"]
    page.get_by_role("button", name="Show 1 claim that the filter hides").click()
    expect(cards).to_have_count(2)
    page.select_option("#source", "registry")
    expect(page.locator("#evidence")).to_have_text("Nothing matches the search and filters.")
    expect(page.locator("#text")).to_be_empty()
    page.fill("#search", "leeds")
    expect(cards).to_contain_text(["registry"])
    open_tab(page, "Timeline")
    page.reload()
    expect(rows(page)).to_contain_text(["Leeds"])
    expect(cards).to_contain_text(["registry"])


def test_paper_has_one_fact_and_a_small_screen_has_all_of_it(db, opened):
    repo = db.repository("default", ALL_SCOPES)
    one_at_a_time(repo)
    source, long = "the-registry-of-companies-of-the-kingdom-of-norway", "Consolidated Amalgamated Anvil Holdings " * 2
    text = "Acme is in Oslo, and qqbids for Bolt. It makes anvils."
    repo.add_document("memo", text, source_id=source, title=f"qqtitle {long}", published_at="2020")
    repo.add_entities([{"entity_id": ACME, "name": long}])
    shared = {"subject_id": ACME, "source_document_id": "memo", "extractor_version": "test"}
    seat = {"predicate": HQ, "object_id": "oslo", "quote": "Acme is in Oslo", "valid_from": "1990"}
    bid = {"predicate": "BIDS_FOR", "object_id": "qqbolt", "quote": "qqbids for Bolt", "policy_scope": "deals"}
    repo.append([shared | seat, shared | bid])
    say(repo, ACME, HQ, "qqbern", scopes=["deals"], confidence=0.7, valid_from="1990")
    work(db, only=["validate", "promote"])
    repo.add_document("memo", f"😀 News.\n\n{text}", source_id=source, title=f"qqtitle {long}", published_at="2021")
    work(db, only=["validate", "promote"])

    page = opened(repo, document="memo")
    assert page.locator("mark").all_text_contents() == ["Acme is in Oslo", "qqbids for Bolt"]
    page.locator("mark").first.click()
    expect(page.locator("#text")).to_contain_text("News.")
    expect(page.locator(".claim")).to_contain_text("0–15 of the revision of 2020-01-01, and still in the current one")
    expect(page.locator("#evidence")).to_contain_text("It beats qqbern")
    paper = printed(page)
    assert ("Acme is in Oslo" in paper, source in paper, "qq" in paper, "anvils" in paper) == (True, True, False, False)

    for width in (1024, 390):
        page.set_viewport_size({"width": width, "height": 700})
        for tab in ("facts", "conflicts", "documents", "timeline"):
            page.goto(f"{page.url.split('#')[0]}#tab={tab}")
            expect(page.locator("#list")).to_have_attribute("aria-label", tab.title())
            assert (cut_off(page), fits(page)) == ([], True)
    page.reload()
    assert page.locator(".track").first.bounding_box()["width"] > 300
    ticks = [each.bounding_box() for each in page.locator(".tick").all()]
    assert len(ticks) > 1
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(ticks))
    rows(page, "oslo").click()
    for part in ("#evidence h2", "mark.chosen"):
        expect(page.locator(part)).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(rows(page, "oslo")).to_be_focused()
    expect(rows(page, "oslo")).to_be_in_viewport()
