"""Loading a spreadsheet of the review queue, in which a reviewer has filled in verdicts."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from ledger.db.session import Session
from ledger.errors import InvalidInput
from ledger.formats import columns, sheet_ids, tables
from ledger.loading.results import LoadReport, at_line
from ledger.records import fields
from ledger.records.results import PROBLEMS_KEPT, Outcome, Problem
from ledger.writing import deciding, verdicts
from ledger.writing.call import refused
from ledger.writing.decider import VerdictKind
from ledger.writing.verdicts import Verdict

NEEDED = ("claim_id", "verdict")
READ = (*NEEDED, "reason", "new_sentence")
KINDS: dict[str, VerdictKind] = {
    "accept": "accepted",
    "reject": "rejected",
    "prefer": "preferred",
    "outdated": "outdated",
}
USUAL_REASONS = {"accepted": deciding.ACCEPTED, "outdated": deciding.CONFIRMED}


def load(session: Session, path: Path, on_problem: Callable[[Problem], None] | None) -> LoadReport:
    try:
        rows = list(_rows(path))
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None
    outcomes = [each for each in rows if isinstance(each, Outcome)]
    outcomes += verdicts.record(session, [each for each in rows if isinstance(each, Verdict)])
    report = LoadReport({path.name: Counter(each.status for each in outcomes)})
    for each in sorted(outcomes, key=lambda each: each.line):
        if each.status == "refused":
            problem = at_line(path, each)
            if len(report.problems) < PROBLEMS_KEPT:
                report.problems.append(problem)
            if on_problem:
                on_problem(problem)
    if not rows:
        report.note(f"No row of {path.name} has a verdict.")
    return report


def _rows(path: Path) -> Iterator[Verdict | Outcome]:
    wanted = set(map(tables.key, READ))
    head = tables.header(path, lambda name: tables.key(name) in wanted)
    found = {name: column for name in READ if head and (column := columns.find(head.columns, name))}
    if head is None or not found.keys() >= set(NEEDED):
        raise InvalidInput("it needs the columns claim_id and verdict, as `ledger review export` writes them")
    for line, row, _ in tables.rows(path, head):
        try:
            if isinstance(row, InvalidInput):
                raise row
            if row[found["verdict"]].strip():
                yield _verdict(line, {name: row[column] for name, column in found.items()})
        except InvalidInput as error:
            yield refused(line, None, error)


def _verdict(line: int, cells: dict[str, str]) -> Verdict:
    word = cells["verdict"].strip().casefold()
    kind = next((kind for verb, kind in KINDS.items() if word in (verb, kind)), None)
    if kind is None:
        raise InvalidInput(f"it must be one of {', '.join(KINDS)}, or blank, and not {word[:50]!r}", "verdict")
    reason = cells.get("reason", "").strip() or USUAL_REASONS.get(kind)
    if reason is None:
        raise InvalidInput(f"say why the claim is {kind}", "reason")
    claim_id = fields.checked(fields.Id, "claim_id", sheet_ids.restored(cells["claim_id"]))
    return Verdict(line, claim_id, kind, fields.checked(fields.Words, "reason", reason), cells.get("new_sentence"))
