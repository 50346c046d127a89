"""The desk's review queue, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.reviewing.test_choices import NORHT, NORTH, lookalikes
from tests.support.browser import fits, visit
from tests.support.common import ACME, HQ, one_at_a_time, say, states, values, work
from tests.support.contests import contest, reworded

MARKUP = "<img src=x onerror=alert(1)>"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.locator(".cases:not([aria-busy])").wait_for()


def test_two_reviewers_decide_contests_by_key_and_undo(db, repo, desk):
    one_at_a_time(repo)
    for n in range(3):
        contest(repo, f"org:{n}", rival=0.8 - n / 20)
    repo.add_entities([{"entity_id": "org:0", "name": MARKUP}, {"entity_id": "bern", "name": "Bern"}])
    work(db)
    ann, bob = desk("#/queue", name="ann"), desk("#/queue", name="bob")
    first = ann.locator(".case").first
    expect(first.locator("h2")).to_have_text(f"{MARKUP} {HQ}")
    expect(first.locator(".why")).to_have_text("oslo beats Bern because it has more evidence (1.27 against 1.02).")
    expect(first.locator(".meter")).to_have_text(["Belief 48%", "Belief 33%"])
    expect(first.locator("h2 a")).to_have_attribute(
        "href", f"#/entity?id=org%3A0&fact={repo.facts('org:0')[0].fact_id}"
    )

    # Back returns to the case that was left, so the next key does not decide another.
    press(ann, "j", "j")
    ann.keyboard.press("v")
    expect(ann.locator("h1")).to_have_text("org:2")
    ann.go_back()
    expect(ann.locator(".case[aria-current] h2")).to_have_text(f"org:2 {HQ}")

    press(ann, "k", "k", "w")
    ann.keyboard.type("saw the lease\n")
    press(ann, "b")
    expect(ann.get_by_role("status")).to_have_text(f"{MARKUP} {HQ}: Preferred Bern.")
    press(bob, "*", "a")
    expect(bob.locator(".troubles")).to_contain_text("ann preferred “Bern” from news, with the reason “saw the lease”")
    expect(bob.get_by_role("status")).to_have_text("Decided 2 contests.")
    expect(bob.locator(".case")).to_have_count(0)
    assert [values(repo.facts(f"org:{n}")) for n in range(3)] == [["bern"], ["oslo"], ["oslo"]]

    press(bob, "u")
    expect(bob.locator(".case")).to_have_count(2)
    press(ann, "Shift+A")
    assert values(repo.facts("org:1")) == ["bern"]
    ann.reload()
    expect(ann.get_by_role("button", name="Undo")).to_be_enabled()
    press(ann, "u", "u")
    expect(ann.locator(".case[aria-current] h2")).to_contain_text(MARKUP)
    expect(ann.get_by_role("button", name="Undo")).to_be_disabled()
    assert (values(repo.facts()), len(repo.review_queue())) == (["oslo"] * 3, 6)

    ann.get_by_text("Filters").click()
    ann.get_by_label("Source").fill("nobody")
    ann.get_by_role("button", name="Apply").click()
    expect(ann.locator(".empty")).to_have_text("Nothing that is undecided matches these filters.")
    assert ann.url.endswith("#/queue?tab=contests&source=nobody")

    press(bob, "a")
    assert "org:" in bob.evaluate("JSON.stringify(sessionStorage)")
    bob.locator("#who").click()
    bob.get_by_role("button", name="Sign out").click()
    assert "org:" not in bob.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.long
def test_candidates_and_merges_on_a_phone_and_for_a_reader(db, repo, desk):
    weak, changed = say(repo, ACME, "CEO", value=MARKUP * 9, confidence=0.2), reworded(repo)
    lookalikes(db, repo)
    page = desk("#/queue?tab=candidates", width=390)
    expect(page.locator(".reworded")).to_have_text("It has not approved the merger, so far.")
    assert fits(page)
    page.get_by_role("button", name="It no longer says so").click()
    expect(page.locator(".case")).to_have_count(1)
    press(page, "a")
    assert (states(db)[weak], states(db)[changed], repo.review_queue()) == ("accepted", "outdated", [])

    visit(page, "#/queue?tab=merges")
    assert fits(page)
    for key, subjects in (("m", 1), ("d", 2)):
        press(page, key)
        expect(page.locator(".empty")).to_have_text("No merge is proposed.")
        assert len({each.subject_id for each in repo.facts()} & {NORTH, NORHT}) == subjects
        press(page, "u")
        expect(page.locator(".case")).to_have_count(1)
    press(page, "u", "u")
    assert len(repo.review_queue()) == 2

    reader = desk("#/queue?tab=candidates", role="reader", name="rita")
    press(reader, "a", "j")
    expect(reader.locator(".case[aria-current]")).to_contain_text(MARKUP)
    expect(reader.locator(".case :is(button, input), .bar")).to_have_count(0)
    assert len(repo.review_queue()) == 2
