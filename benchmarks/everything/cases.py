"""What is timed. Each stands under its job: FIXED asks the same of every size, and LINEAR grows with the data.

A key starts with the name of what it times, and may go on to say which use of it that is.
"""

from collections.abc import Callable
from io import BytesIO
from typing import Literal

from benchmarks.everything.fixture import CYPHER, HUB, LINK, claim
from ledger import Ledger, Repository

Job = Literal["fixed", "linear"]
FIXED: Job = "fixed"
LINEAR: Job = "linear"
NOT_TIMED = {
    "ledger distribute": "it needs a Citus cluster",
    "ledger drop-jobs": "it needs a job that has failed",
    "ledger eval extraction": "it needs a language model, and works in a tenant of its own",
    "ledger serve": "it runs until it is stopped: see benchmarks.serving",
    "ledger mcp": "it runs until its input ends",
    "ledger stop": "it would stop the server that does the counting",
}
# Each in a process of its own. Other commands run in the benchmark's.
STARTS = ["--version", "--help", "facts probe"]

COMMANDS = {
    FIXED: [
        *("facts probe", "why probe", "history probe", "neighbours probe", "entity probe", "entities Probe"),
        *("search Probe", "ask Probe", "query walk probe", "feed --limit 100", "sql 'select 1'"),
        *("document probe", "documents --limit 10", "query search Probe", "query find_entity Probe"),
        *("sources --limit 10 --count-to 10", "retractions document", "retractions claim"),
        *("retractions source", "retractions extractor"),
        *("eval retrieval questions.jsonl", "report out.html --entity probe", "compare-extractors first second"),
        "cypher \"MATCH (a:Entity) WHERE a.id = 'probe' RETURN a.name\"",
        *("load claims.jsonl", "ingest note.txt --no-extract --no-wait", "set-weight probe 0.9"),
        *("review list --limit 2", "review accept weak", "review reject link --reason x", "review outdated reworded"),
        *("review undo seat", "review contests --limit 2", "review candidates --limit 2", "review merges --limit 2"),
        *("review prefer rival --reason x", "review load verdicts.csv", "merge twin probe", "unmerge alias"),
        *("retract --document probe --reason x", "reinstate --document retracted --reason x"),
        *("move --document probe --to-source other --reason x", "erase --document probe --yes"),
        *("add-template other near.cypher --description x", "remove-template near", "add-analyst dana --scope default"),
        *("flow list", "flow show probe", "flow add mine template.json", "flow define size --type integer"),
        *("flow start standard-rag other", "flow send probe document-load note.txt --no-wait", "flow stop probe"),
        *("flow call probe graph-rag Probe", "flow discard probe"),
        *("check-proof proof.json --checkpoint checkpoint.json", "work --until-idle", "retry", "demo"),
        "jobs",
        *("token add dana --scope default", "token list", "token revoke probe"),
        *("migrate", "doctor", "roles", "programs", "url"),
    ],
    LINEAR: [
        *("facts", "changes 2000", "communities", "summaries", "summarise --dry-run"),
        *("report out.html", "review export out.csv", "weigh"),
        *("predicates", f"set-cardinality {LINK} many", "reread --no-wait"),
        *("export out", "verify", "checkpoint", "prove link", "status", "rebuild", "add-audience --scope default"),
    ],
}

REPOSITORY: dict[Job, dict[str, Callable[[Repository], object]]] = {
    FIXED: {
        "add_document": lambda repo: repo.add_document("new", "New.", source_id="probe"),
        "add_messages": lambda repo: repo.add_messages([{"role": "user", "content": "New."}], "new", extract=False),
        "add_documents": lambda repo: repo.add_documents(
            [{"document_id": "probe", "text": "No.", "source_id": "probe"}]
        ),
        "append": lambda repo: repo.append([claim("new", LINK, "new")]),
        "append about a hub": lambda repo: repo.append([claim("new", LINK, HUB)]),
        "add_entities": lambda repo: repo.add_entities([{"entity_id": "probe", "name": "Sonde"}]),
        "record_event": lambda repo: repo.record_event("new", source_id="probe", time="2020", payload="up"),
        "remember": lambda repo: repo.remember(
            "Up.", [{"subject_id": HUB, "predicate": "IS", "value": "up", "cardinality": "one"}], source_id="probe"
        ),
        "set_weight": lambda repo: repo.set_weight("probe", 0.9),
        "set_weights": lambda repo: repo.set_weights([{"source_id": "probe", "weight": 0.7}]),
        "set_vocabulary": lambda repo: repo.set_vocabulary({"version": "2", "predicates": {"NEW": {}}}, mode="add"),
        "load": lambda repo: repo.load("claims.jsonl"),
        "ingest": lambda repo: repo.ingest("note.txt", extract=False),
        "add_file": lambda repo: repo.add_file(BytesIO(b"New."), "new.txt", extract=False),
        "pending": lambda repo: repo.pending("2000"),
        "sources": lambda repo: repo.sources(limit=10, count_to=10),
        "retractions": lambda repo: repo.retractions("document"),
        "preview_retraction": lambda repo: repo.preview_retraction(document="probe"),
        "settle": lambda repo: repo.settle(),
        "wait": lambda repo: repo.wait(),
        "facts": lambda repo: repo.facts("probe"),
        "facts_page": lambda repo: repo.facts_page(limit=10),
        "facts_page of a hub": lambda repo: repo.facts_page(HUB, limit=10),
        "claims_page": lambda repo: repo.claims_page(limit=10),
        "citations": lambda repo: repo.citations(["link"]),
        "document": lambda repo: repo.document("probe"),
        "documents": lambda repo: repo.documents(limit=10, text=True),
        "why": lambda repo: repo.why("probe"),
        "history": lambda repo: repo.history("probe"),
        "neighbours": lambda repo: repo.neighbours("probe"),
        "search": lambda repo: repo.search("Probe"),
        "ask": lambda repo: repo.ask("Probe"),
        "query": lambda repo: repo.query("near", {"entity_id": "probe"}),
        "tools": lambda repo: repo.tools(),
        "find_entities": lambda repo: repo.find_entities("Probe"),
        "names": lambda repo: repo.names(["probe"]),
        "entity": lambda repo: repo.entity("probe"),
        "changes since the latest record": lambda repo: repo.changes(repo.settle()),
        "compare_extractors": lambda repo: repo.compare_extractors("first", "second"),
        "feed": lambda repo: repo.feed(limit=100),
        "report on a document": lambda repo: repo.report("out.html", document="probe"),
        "explore": lambda repo: repo.explore(entity="probe"),
        "explore a hub": lambda repo: repo.explore(entity=HUB),
        "scope_sets": lambda repo: repo.scope_sets(),
        "review_queue": lambda repo: repo.review_queue(2),
        "review_page": lambda repo: repo.review_page(subject="probe"),
        "review_cases": lambda repo: repo.review_cases("contests", limit=2),
        "review_cases of candidates": lambda repo: repo.review_cases("candidates", limit=2),
        "merge_cases": lambda repo: repo.merge_cases(limit=2),
        "decide": lambda repo: repo.decide("undo", claim_id="seat"),
        "decide_many": lambda repo: repo.decide_many([{"action": "accept", "claim_id": "weak"}]),
        "load_verdicts": lambda repo: repo.load_verdicts("verdicts.csv"),
        "accept": lambda repo: repo.accept("weak"),
        "reject": lambda repo: repo.reject("link", "x"),
        "confirm_outdated": lambda repo: repo.confirm_outdated("reworded"),
        "prefer": lambda repo: repo.prefer("rival", "x"),
        "unprefer": lambda repo: repo.unprefer("seat"),
        "merge": lambda repo: repo.merge("twin", "probe"),
        "merge into a hub": lambda repo: repo.merge("twin", HUB),
        "unmerge": lambda repo: repo.unmerge("alias"),
        "merge_proposals": lambda repo: repo.merge_proposals(10),
        "keep_apart": lambda repo: repo.keep_apart("twin", "probe"),
        "impact": lambda repo: repo.impact(document="probe"),
        "retract": lambda repo: repo.retract(source="probe", reason="x"),
        "retract an extractor": lambda repo: repo.retract(extractor="second", reason="x"),
        "reinstate": lambda repo: repo.reinstate(document="retracted", reason="x"),
        "erase": lambda repo: repo.erase(document="probe"),
        "erase about a hub": lambda repo: repo.erase(document="on-hub"),
        "move": lambda repo: repo.move(document="probe", source_id="other", reason="x"),
    },
    LINEAR: {
        "load of everything again": lambda repo: repo.load("generated"),
        "set_weight of a large source": lambda repo: repo.set_weight("source-1", 0.9),
        "erase a large source": lambda repo: repo.erase(source="source-1"),
        "weigh": lambda repo: repo.weigh(apply=True),
        "facts of a hub": lambda repo: repo.facts(HUB),
        "search for common words": lambda repo: repo.search("link ba"),
        "changes": lambda repo: repo.changes("2000"),
        "report": lambda repo: repo.report("out.html"),
        "communities": lambda repo: repo.communities(),
        "summaries": lambda repo: repo.summaries(),
        "graph_statistics": lambda repo: repo.graph_statistics(),
        "export_review_queue": lambda repo: repo.export_review_queue("out.csv"),
        "export a folder": lambda repo: repo.export("out"),
        "export facts as CSV": lambda repo: repo.export("out.csv"),
        "export claims as CSV": lambda repo: repo.export("out.csv", rows="claims"),
        "export GraphML": lambda repo: repo.export("out.graphml"),
        "export Turtle": lambda repo: repo.export("out.ttl"),
        "export JSON-LD": lambda repo: repo.export("out.jsonld"),
        "predicates": lambda repo: repo.predicates(),
        "set_cardinality": lambda repo: repo.set_cardinality(LINK, "many"),
        "reread": lambda repo: repo.reread(),
        "verify": lambda repo: repo.verify(),
        "checkpoint": lambda repo: repo.checkpoint(),
        "prove": lambda repo: repo.prove("link"),
        "audit_pack": lambda repo: repo.audit_pack("probe"),
        "audit_pack of a hub": lambda repo: repo.audit_pack(HUB),
    },
}

LEDGER: dict[Job, dict[str, Callable[[Ledger], object]]] = {
    FIXED: {
        "connect": lambda db: Ledger.connect().close(),
        "close": lambda db: db.close(),
        "url": lambda db: db.url,
        "add_token": lambda db: db.add_token("new", ["default"]),
        "check_token": lambda db: db.check_token(db.add_token("new", ["default"])),
        "tokens": lambda db: db.tokens(),
        "revoke_token": lambda db: db.revoke_token("probe"),
        "flows": lambda db: db.flows.instances(),
        "repository": lambda db: db.repository(scopes=["default"]),
        "work": lambda db: db.work(),
        "retry": lambda db: db.retry(),
        "queues": lambda db: db.queues(),
        "ping": lambda db: db.ping(),
        "failed_jobs": lambda db: db.failed_jobs(),
        "drop_jobs": lambda db: db.drop_jobs([]),
        "tenants": lambda db: db.tenants(),
        "stop_summarising": lambda db: db.stop_summarising(),
        "cypher": lambda db: db.cypher(CYPHER, {"entity_id": "probe"}),
        "add_template": lambda db: db.add_template("other", CYPHER, "x"),
        "remove_template": lambda db: db.remove_template("near"),
        "sql": lambda db: db.sql("select 1"),
    },
    LINEAR: {
        "rebuild": lambda db: db.rebuild(),
        "status": lambda db: db.status(),
        "declare_audience": lambda db: db.declare_audience("default", ["default", "other"]),
        "summarise": lambda db: db.summarise(dry_run=True),
        "erase_tenant": lambda db: db.erase_tenant("default"),
    },
}

# Each follows `select ... from ledger.`
SQL = {
    FIXED: [
        *("tenant()", "scopes()", "settled_at()", "rules_version()", "feed(0, 100)", "impact('document', 'probe')"),
        *("facts_at(null, now(), of_subject => 'probe')", "why('probe')", "history('probe')", "neighbours('probe')"),
        *("walk('probe')", "compare_extractors('first', 'second')", "facts limit 10", "claims limit 10"),
        *(
            f"{view} where subject_id = 'probe'"
            for view in ("facts", "lineage", "conflicts", "fact_versions", "claims")
        ),
        *("entities where entity_id = 'probe'", "documents where document_id = 'probe'"),
    ],
    LINEAR: [
        *(
            "facts_at('2015-01-01', now())",
            "changes('2000-01-01')",
            "why(null)",
            "lineage join ledger.facts using (fact_id)",
        ),
        *("chunks", "claims", "communities", "community_members", "conflicts", "decisions", "documents", "entities"),
        *("episodes", "events", "extractions", "extractors", "fact_versions", "facts", "lineage", "merge_proposals"),
        *("merges", "preferences", "publications", "review_queue", "revisions", "sources", "summaries", "transitions"),
        *("predicates", "vocabularies", "weights", "withdrawals"),
    ],
}
