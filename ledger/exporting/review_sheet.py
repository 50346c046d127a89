"""The review queue as a spreadsheet, with empty columns for the verdicts."""

from pathlib import Path

from ledger.db.session import Session
from ledger.exporting import ExportReport, placing, spreadsheet
from ledger.facts import reading, review_queue
from ledger.formats import sheet_ids

COLUMNS = (
    *("verdict", "reason", "waits_for", "subject_id", "subject_name", "predicate", "object_id", "object_name", "value"),
    *("unit", "stance", "valid_from", "valid_to", "quote", "new_sentence", "note", "belief", "source_id", "weight"),
    *("confidence", "source_document_id", "fact_id", "claim_id"),
)


def write(session: Session, path: Path, asked: review_queue.Filter) -> ExportReport:
    with placing.staged(path, is_folder=False) as target, target.open("w", encoding="utf-8", newline="") as file:
        queue = review_queue.rows(session, asked)
        names = reading.names(session, {row[end] for row in queue for end in ("subject_id", "object_id")} - {None})
        for row in queue:
            row.update(verdict=None, reason=None, note=row["reason"], claim_id=sheet_ids.protected(row["claim_id"]))
            row.update(subject_name=names.get(row["subject_id"]), object_name=names.get(row["object_id"]))
        notes = spreadsheet.write_rows(file, COLUMNS, queue)
    return ExportReport(path, "csv", {"rows": len(queue)}, notes)
