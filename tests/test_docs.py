"""The manual's examples run, and print what their comments say."""

import re

import pytest

from ledger import ALL_SCOPES, limits
from ledger.settings import Settings
from tests.support import ROOT, work

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(language):
    return [code for text in PAGES.values() for code in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: str(len(code)))
def test_python_examples(cli, capsys, code):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^ *# (.*)$", code, re.MULTILINE)


def test_sql_examples(db):
    db.repository("default", ALL_SCOPES).load(ROOT / "examples" / "tidewater")
    work(db)
    examples = [each for code in blocks("sql") for each in re.findall(r"(select.*?);\n-- (.*?)\n", code, re.DOTALL)]
    assert examples
    for query, first_cell in examples:
        assert str(next(iter(db.sql(query)[0].values()))) == first_cell


def test_the_tests_behind_the_guarantees_exist():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    named = re.findall(r"`(test_\w+)`", PAGES["guarantees.md"])
    assert len(named) >= 7
    assert [name for name in named if f"def {name}(" not in tests] == []


def test_every_view_function_setting_and_limit_is_documented(superuser):
    names = superuser.execute("""
        select viewname from pg_views where schemaname = 'ledger'
        union select proname from pg_proc where pronamespace = 'ledger'::regnamespace
    """)
    assert [name for (name,) in names if f"`{name}" not in PAGES["sql.md"]] == []
    assert [name for name in Settings.model_fields if f"`LEDGER_{name.upper()}`" not in PAGES["commands.md"]] == []
    stated = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in stated.items() if f" {value:,}" not in PAGES["guarantees.md"]] == []


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        for page, heading in re.findall(r"\]\((?:docs/)?([\w.]*)(?:#([\w-]+))?\)", text):
            headings = re.findall(r"^#+ (.*)$", PAGES[page or name], re.MULTILINE)
            assert not heading or heading in [each.lower().replace(" ", "-") for each in headings], (name, heading)
