"""A load folder that gives the same facts in another tenant."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ledger.db.database import Row
from ledger.exporting import spelling
from ledger.exporting.snapshot import Snapshot
from ledger.records import exact, times
from ledger.records.caller import AllScopes
from ledger.records.manifest import MANIFEST, Manifest
from ledger.records.vocabulary import Vocabulary


def write(snapshot: Snapshot, folder: Path) -> None:
    sees_all = isinstance(snapshot.caller.scopes, AllScopes)
    needs_reviewer: dict[str, None] = {}

    def save(name: str, rows: Iterable[Row], for_reviewers: str | None = None) -> None:
        with (folder / f"{name}.jsonl").open("a", encoding="utf-8", newline="\n") as file:
            for row in rows:
                if for_reviewers or row.get("extraction") or row.get("coined_rule") is not None:
                    needs_reviewer[for_reviewers or "extractions"] = None
                file.write(spelling.as_json({name: value for name, value in row.items() if value is not None}) + "\n")

    if definition := snapshot.value("folder_vocabulary"):
        rules = Vocabulary.of(definition).model_dump_json(exclude_defaults=True)
        (folder / "vocabulary.json").write_text(rules + "\n", encoding="utf-8")
    save("sources", snapshot.rows("sources", "folder_sources", p_every_source=sees_all))
    save("documents", _publications(snapshot))
    events = snapshot.rows("events", "folder_events")
    save("events", (row | {"payload": exact.loads(row["payload"])} for row in events))
    save("entities", snapshot.rows("entities", "folder_entities"))
    save("extracted_events", snapshot.rows("events", "folder_extracted_events"))
    # A review also binds the claims of its statement that are appended after it. Written last, it binds no others.
    save("claims", _claims(snapshot, "folder_unreviewed_claims"))
    save("claims", _claims(snapshot, "folder_reviewed_claims"), "reviews")
    save("merges", snapshot.rows("merges", "folder_merges"), "merges")
    save("preferences", snapshot.rows("preferences", "folder_preferences"), "preferences")
    save("retractions", snapshot.rows("retractions", "folder_retractions", p_every_source=sees_all), "retractions")

    sizes = {file.name: file.stat().st_size for file in sorted(folder.iterdir())}
    for name in [name for name, size in sizes.items() if not size]:
        (folder / name).unlink()
        del sizes[name]
    manifest = Manifest(
        tenant=snapshot.caller.tenant, exported_at=snapshot.taken_at, sizes=sizes, needs_reviewer=list(needs_reviewer)
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    if needs_reviewer:
        snapshot.notes.append(f"It holds {' and '.join(needs_reviewer)}, so load it with --as-reviewer.")


def _publications(snapshot: Snapshot) -> Iterator[Row]:
    for row in snapshot.rows("publications", "folder_publications"):
        if (offset := row.pop("utc_offset")) and (local := times.local(row["published_at"], offset)):
            row["published_at"] = local.isoformat()
        yield row


def _claims(snapshot: Snapshot, function: str) -> Iterator[Row]:
    for row in snapshot.rows("claims", function):
        row |= spelling.window(row)
        del row["valid_from_precision"], row["valid_to_precision"]
        row["source_span"] = {"start": row.pop("span_start"), "end": row.pop("span_end")}
        yield row
