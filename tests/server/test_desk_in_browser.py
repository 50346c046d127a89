"""The desk in headless Chromium, as a reviewer uses it."""

import json
import re
from dataclasses import replace
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from ledger.audit.proofs import AuditPack
from ledger.report import contents
from ledger.server import desk as desk_files
from tests.support import prepared
from tests.support.browser import fits, visit
from tests.support.common import ACME, HQ, link, one_at_a_time, say, work
from tests.support.explorer import chosen_words, cut_off, printed, rows

MARKUP = '<img src="x" onerror="alert(1)">'
EXACT = "12345678901234567890.123456789"
REGISTER = f"🌊 Tidewater is seated in Bergen. Its capital is {EXACT}. {MARKUP}"


@prepared.fixture
def disputed(db):
    repo = db.repository("default", ["default"])
    repo.set_vocabulary({"version": "1", "open": True, "predicates": {"SEAT": {"cardinality": "one"}}})
    repo.add_entities([{"entity_id": "org:tidewater", "name": "Tidewater"}])
    details = {"published_at": "2024-03-01"}
    repo.add_document("entry", REGISTER, source_id="register", title=MARKUP, uri="javascript:alert(1)", **details)
    repo.add_document("post", "Tidewater sits in Ghent.", source_id="blog", uri="https://example.org/a", **details)
    repo.set_weight("register", 0.9)
    said = {"subject_id": "org:tidewater", "extractor_version": "1"}
    repo.append(
        {**said, "predicate": predicate, "value": value, "source_document_id": document, "quote": quote}
        for predicate, value, document, quote in [
            ("SEAT", "Bergen", "entry", "seated in Bergen"),
            ("SEAT", "Ghent", "post", "sits in Ghent"),
            ("CAPITAL", Decimal(EXACT), "entry", EXACT),
        ]
    )
    work(db)


def seat(repo):
    return [each.value for each in repo.facts("org:tidewater", "SEAT")]


def test_the_page_holds_no_data_and_only_its_own_files_are_served(served):
    nobody = served.client(token="")
    page = nobody.get("/")
    assert page.headers["content-security-policy"] == desk_files.POLICY
    assert nobody.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    for path in re.findall(r'(?:href|src)="(/[^"]+)"', page.text):
        assert nobody.get(path).status_code == 200, path
    for path in ("/desk/__init__.py", "/report/report.html", "/desk/..%2Fapp.py", "/desk/none.js"):
        assert nobody.get(path).status_code == 404, path


@pytest.mark.long
def test_a_reader_searches_on_a_phone_and_signs_in_again(disputed, desk, served):
    page = desk(role="reader", name="rita", width=390)
    assert "token" not in page.url
    expect(page.locator("#places a")).to_have_text(["Search", "Review", "Sources"])
    expect(page.locator("#query")).to_be_focused()
    page.keyboard.type("What is the capital of Tidewater?\n")
    expect(page.locator(".answer .said").first).to_contain_text(EXACT)
    expect(page.locator(".list li", has_text="CAPITAL").first).to_contain_text(
        re.compile(rf"CAPITAL {EXACT}.*register · weight 0.90 · published 2024-03-01")
    )
    assert fits(page)
    last = page.locator("a.stop").last
    last.focus()
    top = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator("article .text")).to_be_visible()
    page.go_back()
    expect(last).to_be_focused()
    assert page.evaluate("scrollY") == top > 0
    page.get_by_role("link", name="Open the fact").first.click()
    expect(page.locator("mark.chosen")).to_have_text(EXACT)
    page.go_back()
    page.get_by_role("link", name="[1]").click()
    expect(page.locator("mark")).to_have_text(EXACT)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("main img, main a[href^=javascript]")).to_have_count(0)
    expect(page.get_by_text("Retract")).to_have_count(0)
    visit(page, "#/document?id=post")
    expect(page.get_by_role("link", name="https://example.org/a")).to_have_count(1)
    visit(page, "#/search?q=Tidewater&known_at=2001")
    expect(page.get_by_text("Nothing was found")).to_be_visible()
    visit(page, "#/upload")
    expect(page.get_by_role("alert")).to_contain_text("you are signed in as a reader")

    # A reply that comes late draws nothing.
    held = []
    page.route("**/v1/sources*", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/sources*"):
        page.keyboard.press("3")
    visit(page, "#/retract?source=register")
    held[0].continue_()
    expect(page.locator("h1")).to_have_text("register")
    expect(page.locator("main :is(button, input)")).to_have_count(0)
    assert fits(page)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Go to Sources")

    served.db.revoke_token("rita")
    visit(page, "#/sources?id=blog")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.keyboard.type(served.token("reader", name="rosa") + "\n")
    expect(page.locator("h1")).to_have_text("blog")
    page.locator("#who", has_text="rosa").click()
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.long
def test_a_reviewer_weighs_retracts_and_adds_files(disputed, desk, db, repo):
    page = desk("#/sources")
    # Chromium hears of a first listener only after a moment, and would open its own dialog meanwhile.
    page.on("filechooser", lambda _: None)
    page.get_by_label("Weight of blog").fill("0.95")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("blog now has the weight 0.95")
    assert seat(repo) == ["Ghent"]
    page.get_by_role("button", name="Use the suggested weight for blog").click()
    expect(page.get_by_label("Weight of blog")).not_to_have_value("0.95")
    assert seat(repo) == ["Bergen"]

    page.get_by_role("link", name="register").click()
    page.route(
        re.compile("judge_to"), lambda route: route.continue_(url=route.request.url.replace("_to=1000", "_to=1"))
    )
    page.get_by_role("link", name="Retract…").click()
    expect(page.locator(".said")).to_have_text(re.compile(r"^At least 1 fact would [^.]*\.$"))
    expect(page.locator(".notes")).to_contain_text("This covers only 1 of its")
    page.get_by_role("link", name="Work out every change").click()
    expect(page.locator(".said")).to_have_text("1 fact would go. 1 fact would get another value.")
    expect(page.locator("li", has_text="SEAT")).to_contain_text("“Bergen” → “Ghent”")
    page.get_by_label("Why retract it?").fill("forged")
    page.keyboard.press("Enter")
    expect(page.locator(".said")).to_contain_text(re.compile("Retracted by ann on .*forged"))
    assert seat(repo) == ["Ghent"]
    page.get_by_label("Why reinstate it?").fill("genuine")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Why retract it?")).to_be_visible()

    def choose(name, text):
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("o")
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
        return page.locator(".file", has_text=name).first

    visit(page, "#/upload")
    table = choose("firms.csv", "company,Staff\nNorthlight,340\n,12\n")
    expect(table.get_by_role("alert")).to_contain_text("give the column that names it as “Subject column”")
    table.get_by_label("Subject column").fill("company")
    page.keyboard.press("Enter")
    expect(table.locator(".problems")).to_contain_text("Line 3")
    note = choose("note.txt", "Herons nest here.")
    expect(note).to_contain_text("No language model is set")
    expect(note.locator(".steps")).to_contain_text("1 document to go")
    work(db)
    expect(page.get_by_text("It can be searched now.")).to_have_count(2, timeout=15_000)
    assert [each.value for each in repo.facts("Northlight")] == [340]

    page.evaluate(
        """() => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["Terns nest here."], "note.txt"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    page.get_by_role("button", name="It is a new version").click()
    expect(note).to_contain_text("1 document added.")
    assert repo.document("uploads/files/note.txt").text == "Terns nest here."

    rules = choose("vocabulary.json", '{"version": "2", "predicates": {"CEO": {"cardinality": "one"}}}')
    expect(rules.locator(".notes")).to_contain_text(re.compile(r"it would reject [^-]*$"))
    rules.get_by_role("button", name="Add it to the present rules").click()
    expect(rules).to_contain_text("Its rules are added")
    for name in ("Ann", "Bob"):
        say(repo, "org:tidewater", "CEO", value=name)
    work(db)
    assert (len(repo.facts("org:tidewater", "CEO")), seat(repo)) == (1, ["Bergen"])


def test_from_the_link_to_a_decided_conflict_and_a_printed_fact(disputed, desk, repo):
    page = desk(name="dana")
    page.get_by_role("link", name="Tidewater SEAT", exact=True).click()
    expect(page.get_by_text("sits in Ghent")).to_be_visible()
    page.keyboard.press("b")
    expect(page.get_by_text("Preferred “Ghent”").first).to_be_visible()
    assert seat(repo) == ["Ghent"]

    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()
    page.keyboard.type("Tidewater seat\n")
    page.get_by_role("link", name="Tidewater SEAT “Ghent”").click()
    expect(page.locator("mark.chosen")).to_have_text("sits in Ghent")
    paper = printed(page)
    for words in ("Tidewater", "sits in Ghent", "blog", "preferred"):
        assert words in paper
    # Neither its neighbour nor the desk around it.
    for words in (EXACT[:12], "Add files"):
        assert words not in paper

    # No value here is an entity, so there is no graph to give room to.
    expect(page.locator("#network")).to_be_hidden()
    repo.decide("reject", claim_id=repo.facts("org:tidewater", "CAPITAL")[0].claim_ids[0], reason="a \u202etypo\x9b")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Audit pack of this entity").click()
    text = saved.value.path().read_text(encoding="utf-8")
    assert all(line.isprintable() for line in text.split("\n"))
    assert '  "    Its quote: “sits in Ghent”",' in text.split("\n")
    assert AuditPack.model_validate_json(text).check()


@pytest.mark.long
def test_dates_and_refusals_are_in_a_reviewers_words_and_suggestions_are_taken_together(db, repo, desk):
    one_at_a_time(repo)
    for predicate, dates in {
        "OWNS": ("2020", None),
        "RENTS": ("2020-03", "2090"),
        "SELLS": ("2020-01-01", None),
    }.items():
        say(repo, ACME, predicate, "mill", valid_from=dates[0], valid_to=dates[1])
    for source, town in {"one": "oslo", "two": "oslo", "three": "oslo", "odd": "bern"}.items():
        say(repo, "bolt", HQ, town, source=source, document=source)
    repo.set_weight("three", 0.6)
    work(db)
    page = desk("#/search?q=mill")
    for predicate, dates in {"OWNS": "from 2020 ·", "RENTS": "2020-03 to 2090 ·", "SELLS": "from 2020-01-01 ·"}.items():
        expect(page.locator("li", has=page.locator(".heading .predicate", has_text=predicate))).to_contain_text(dates)

    def weights():
        return {each.source_id: each.weight for each in repo.sources().items}

    before, suggested = weights(), {each.source_id: each.weight for each in repo.weigh().sources}
    visit(page, "#/sources")
    page.get_by_role("button", name="Use all suggestions").click()
    expect(page.locator(".notice")).to_contain_text("3 weights set as suggested")
    assert weights() == before | suggested != before
    assert weights()["three"] == 0.6
    expect(page.get_by_role("button", name="Use all suggestions")).to_be_disabled()
    expect(page.get_by_label("Weight of odd")).to_have_value(str(suggested["odd"]))
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".notice")).to_contain_text("3 weights put back")
    assert weights() == before

    visit(page, "#/upload")
    head = "subject,predicate,value"
    bad = {
        f"{head},valid_from\nA,IS,x,01/02/2024": "say under “Dates” whether the day or the month comes first",
        f'{head}\nA,IS,"1,500"': "say under “Decimal mark” whether it is a point or a comma",
        f"{head}\nA,IS,NULL": "under “Cells that mean no value”, or set “Values are” to “All text”",
        f"{head},qq\nA,IS,x,y": "rename it in the file, or list it in “Columns to leave out”",
        f"{head},state\nA,IS,x,accepted": "cannot decide a claim",
        f"{head}\nLiège,IS,x": "save the file as UTF-8, or give “Encoding”",
        "a,b\n1,2": "head the columns subject, predicate and value",
    }
    files = [
        {"name": f"{n}.csv", "mimeType": "text/csv", "buffer": text.encode("cp1252")} for n, text in enumerate(bad)
    ]
    page.locator("input[type=file]").set_input_files(files)
    for file, advice in zip(files, bad.values(), strict=True):
        expect(page.locator(".file", has_text=file["name"])).to_contain_text(advice)
    assert not re.search("--|`", page.locator("main").inner_text())

    repo.set_vocabulary({"version": "closed", "predicates": {"IS": {}}}, mode="replace")
    motto = {"name": "motto.csv", "mimeType": "text/csv", "buffer": f"{head}\nA,IS,x\nA,MOTTO,Spin on".encode()}
    page.locator("input[type=file]").set_input_files(motto)
    expect(page.locator(".file", has_text="motto.csv")).to_contain_text("2 claims added")
    work(db)
    rejected = page.get_by_label("Rejected claims")
    expect(rejected).to_have_text("A MOTTO “Spin on”MOTTO is not in the vocabulary", timeout=15_000)


@pytest.mark.long
def test_an_entity_is_followed_through_time_pages_and_neighbours(db, repo, desk, monkeypatch):
    monkeypatch.setattr(contents, "LIMITS", replace(contents.LIMITS, page_claims=6, page_claims_per_predicate=2))
    name = "<img src=x onerror=alert(1)> & Co"
    one_at_a_time(repo)
    repo.add_entities([{"entity_id": ACME, "name": name}])
    say(repo, ACME, HQ, "oslo", valid_from="2010")
    link(repo, [(f"fan-{n}", ACME) for n in range(8)], "LIKES")
    work(db, only=["validate", "promote"])
    earlier = repo.settle()
    moved = say(repo, ACME, HQ, "bern", valid_from="2020", document="move")
    work(db, only=["validate", "promote"])
    [last] = repo.facts("fan-7")

    page = desk(f"#/entity?id={ACME}&fact={last.fact_id}")
    heading, evidence = page.locator("h1"), page.locator("#evidence")
    expect(heading).to_have_text(name)
    assert chosen_words(page) == f"<fan-7 LIKES {ACME}>"
    page.locator(".notes").get_by_role("link", name="LIKES").click()
    expect(rows(page)).to_have_count(6)
    page.get_by_role("link", name="Next page").click()
    expect(rows(page)).to_contain_text(["fan-6", "fan-7"])
    page.get_by_label("Neighbours").get_by_role("link", name="fan-6").press("Enter")
    expect(heading).to_have_text("fan-6")
    page.get_by_role("button", name=name, exact=True).click()
    expect(heading).to_have_text(name)

    rows(page, "bern").click()
    paper = printed(page)
    assert (f"{ACME} {HQ} bern." in paper, "fan-" in paper, "Review" in paper) == (True, False, False)
    with page.expect_download() as saved:
        evidence.get_by_role("button", name="Audit pack").click()
    pack = AuditPack.model_validate(json.loads(saved.value.path().read_text(encoding="utf-8")))
    assert (pack.entity, pack.predicate, bool(pack.check())) == (ACME, HQ, True)
    expect(evidence.get_by_role("link", name="Retract claim")).to_have_attribute("href", f"#/retract?claim={moved}")

    def set_clock(label, time):
        page.get_by_label(label).fill(time)
        page.keyboard.press("Enter")

    set_clock("Valid at", "2015")
    expect(evidence).to_contain_text("It has not started yet.")
    set_clock("Valid at", "whenever")
    expect(page.get_by_role("alert")).to_contain_text("“Valid at”: 'whenever' is not")
    set_clock("Valid at", "")
    expect(evidence).to_contain_text("This is the fact.")
    set_clock("Known at", earlier.isoformat())
    expect(evidence).to_contain_text("The claim that this link names is not known at these times")
    expect(rows(page, HQ)).to_contain_text(["oslo"])
    page.go_back()
    expect(evidence.locator("h2")).to_contain_text("bern")
    page.get_by_role("link", name="Open document").click()
    expect(heading).to_have_text("move")
    assert chosen_words(page) == f"{ACME} {HQ} bern."

    page = desk(role="reader", width=390)
    visit(page, f"#/entity?id={ACME}")
    assert (cut_off(page), fits(page)) == ([], True)
    rows(page, "oslo").click()
    expect(page.locator(".claim")).to_contain_text("in another claim")
    expect(page.locator("mark.chosen")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Retract")).to_have_count(0)
    page.go_back()
    expect(rows(page, "oslo")).to_be_in_viewport()
    expect(rows(page, "oslo")).to_be_visible()
