"""One tenant of the product and one model, written to together and compared."""

import hashlib
import itertools
import json
from collections import Counter
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import pytest

from ledger import InvalidInput
from tests.facts.reference import pools
from tests.facts.reference.reference import DAY, NEVER, Fact, Model, Publication, Value, first_instant
from tests.support.common import graph_contents, work

TENANT_NUMBERS = itertools.count()


class Twin:
    def __init__(self, db):
        self.db = db
        self.tenant = f"t{next(TENANT_NUMBERS)}"
        self.repo = self.reader(pools.SCOPES)
        self.model = Model()
        self.clock = first_instant("2019")

    def reader(self, scopes):
        return self.db.repository(self.tenant, scopes)

    def sql(self, query, scopes=pools.SCOPES):
        return self.db.sql(query, tenant=self.tenant, scopes=scopes)

    # Writing

    def set_weight(self, source, weight):
        self.repo.set_weight(source, weight)
        self.model.weights[source] = weight

    def set_vocabulary(self, version, is_open, predicates):
        self.repo.set_vocabulary({"version": version, "open": is_open, "predicates": predicates}, mode="replace")
        self.model.set_vocabulary(version, is_open, predicates)

    def publish(self, document_id, source, scopes, text, published_at):
        row = {"document_id": document_id, "source_id": source, "policy_scope": scopes, "text": text}
        [outcome] = self.repo.add_documents([{**row, "published_at": published_at}])
        if not self.model.takes_document(document_id, source, scopes):
            assert outcome.status == "refused"
        elif not self.model.is_news(document_id, text, published_at):
            assert outcome.status == "present"
        else:
            assert outcome.status == "created"
            at = first_instant(published_at) if published_at else self._last_recording_time()
            self.model.publish(document_id, source, scopes, Publication(at, bool(published_at), text))

    def _last_recording_time(self):
        """The one input that the model must take from the product."""
        [row] = self.sql("select max(published_at) as at from ledger.publications where not is_stated")
        assert abs(row["at"] - datetime.now(UTC)) < timedelta(minutes=5)
        return row["at"]

    def append(self, claims):
        outcomes = self.repo.append([cited(claim, self.model) for claim in claims])
        for claim, outcome in zip(claims, sorted(outcomes, key=lambda each: each.line), strict=True):
            self._expect(claim, outcome)

    def record_event(self, event_id, source, scopes, time, participants, claims):
        """The claims must cite `event_id`, with "payload" as their revision and quote."""
        outcomes = self.repo.record_event(
            event_id,
            source_id=source,
            time=time,
            payload={"id": event_id},
            participants=participants,
            policy_scope=scopes,
            claims=[{**said(claim), "pointer": "/id"} for claim in claims],
        )
        self.model.publish(event_id, source, scopes, Publication(first_instant(time), True, "payload"))
        for claim, outcome in zip(claims, outcomes, strict=True):
            self._expect(claim, outcome)

    def _expect(self, claim, outcome):
        if not self.model.is_withdrawn(claim):
            assert outcome.status == "created", outcome
            self.model.append(claim)
        else:
            assert outcome.status == "refused"

    def review(self, claim_id, verdict):
        (self.repo.accept if verdict == "accepted" else self.repo.reject)(claim_id, "looked at")
        self.model.review(claim_id, verdict)

    def retract(self, kind, name, scopes=pools.SCOPES):
        self.reader(scopes).retract(**{kind: name}, reason="wrong")
        self.model.retract(kind, name, scopes)

    def reinstate(self, kind, name, scopes=pools.SCOPES):
        self.reader(scopes).reinstate(**{kind: name}, reason="right after all")
        self.model.reinstate(kind, name, scopes)

    def stored_withdrawals(self):
        """Those in force on some claim, each with the fewest scopes that can lift it."""
        origins = {origin for claim in self.model.claims.values() for origin in self.model.origins(claim)}
        return [(kind, name, sorted(scopes)) for kind, name, scopes in origins & self.model.withdrawn]

    def merge(self, entity, into, scopes):
        is_taken = self.model.merge(entity, into, scopes)
        with nullcontext() if is_taken else pytest.raises(InvalidInput, match="already merged"):
            self.repo.merge(entity, into, policy_scope=scopes)

    def unmerge(self, entity):
        self.model.unmerge(entity, pools.SCOPES)
        self.repo.unmerge(entity)

    def work(self):
        work(self.db, tenant=self.tenant, clock=lambda: self.clock)
        self.model.work()

    # Comparing

    def moments(self):
        """The times at which a rule may turn, the instants before them, and some between."""
        edges = {first_instant(time) for time in pools.TIMES}
        for claim in self.model.claims.values():
            known = self.model.known(claim)
            edges |= {known.last_seen, known.outdated_at, known.last_seen + (claim.ttl_days or 366) * DAY}
        offsets = (timedelta(0), timedelta(0), -timedelta.resolution, 100 * DAY)
        return [edge + offset for edge in sorted(edges - {NEVER}) for offset in offsets]

    def check_states(self, scopes):
        rows = self.sql("select claim_id, state from ledger.claims", scopes)
        assert {row["claim_id"]: row["state"] for row in rows} == self.model.states(scopes)

    def check_facts(self, scopes, at, min_weight=0, *, model=None, known_at=None):
        found = self.reader(scopes).facts(valid_at=at, known_at=known_at, min_weight=min_weight)
        expected, _ = (model or self.model).read(scopes, at, min_weight)
        assert Counter(map(key, found)) == Counter(list(expected)), (scopes, at, min_weight)
        for fact in found:
            wanted = expected[key(fact)]
            wanted = wanted._replace(score=near(wanted.score), support=near(wanted.support))
            assert Fact(*(getattr(fact, name) for name in Fact._fields)) == wanted, (scopes, at, min_weight)
        return found

    def check_conflicts(self, subject, scopes, at, min_weight=0, *, model=None, known_at=None):
        found = self.reader(scopes).why(subject, valid_at=at, known_at=known_at, min_weight=min_weight)
        facts, conflicts = (model or self.model).read(scopes, at, min_weight)
        subject = (model or self.model).canonical(subject, scopes)
        rivals = [(each, rival) for each in found for rival in each.rivals]
        for status, judged, expected in [("current", [(x, x) for x in found], facts), ("conflict", rivals, conflicts)]:
            assert {
                (subject, each.predicate, Value.of(value.object_id, value.value)): value.score
                for each, value in judged
                if value.status == status
            } == {about: near(fact.score) for about, fact in expected.items() if about[0] == subject}, (scopes, at)

    def graphs(self):
        audiences = self.sql(f"select scopes from ledger_data.audience_graphs('{self.tenant}')")
        return {tuple(row["scopes"]): graph_contents(self.db, self.tenant, row["scopes"]) for row in audiences}

    def check_edges(self):
        """Only after `work`."""
        graphs = self.graphs()
        assert {claim.scopes for claim in self.model.claims.values()} <= set(map(frozenset, graphs))
        for scopes, graph in graphs.items():
            facts, _ = self.model.read(scopes, self.clock)
            assert entity_edges(graph) == [
                (subject, predicate, value.text, fact.claim_ids[0], near(fact.support))
                for (subject, predicate, value), fact in sorted(facts.items())
                if value.is_entity
            ], (scopes, self.clock)

    def check_rebuild(self, superuser):
        """Only after `work`."""

        def vectors():
            query = "select claim_no, scopes, sentence, embedding from ledger_data.fact_vectors where tenant_id = %s"
            return sorted(superuser.execute(query, [self.tenant]))

        graphs_before, vectors_before = self.graphs(), vectors()
        self.db.rebuild(self.tenant)
        self.work()
        graphs = self.graphs()
        for scopes, before in graphs_before.items():
            stale, missing = before - graphs[scopes], graphs[scopes] - before
            assert (stale, missing) == ({}, {}), (scopes, self.clock)
        assert vectors_before == vectors()
        assert bool(vectors_before) == any(each.state == "accepted" for each in self.model.standings.values())


def near(number):
    """Two ways to round may differ in the ninth place."""
    return pytest.approx(number, abs=1.5e-9, rel=0)


def key(fact):
    return fact.subject_id, fact.predicate, Value.of(fact.object_id, fact.value)


def said(claim):
    same = ("predicate", "valid_from", "valid_to", "observed_at", "confidence", "ttl_days", "qualifiers")
    return {
        "claim_id": claim.id,
        "subject_id": claim.subject,
        **({"object_id": claim.value.text} if claim.value.is_entity else {"value": json.loads(claim.value.json)}),
        "extractor_version": claim.extractor,
        "policy_scope": sorted(claim.scopes),
        **{name: getattr(claim, name) for name in same},
    }


def cited(claim, model):
    # Scopes that the document has are left for the product to add.
    own_scopes = claim.scopes - model.documents[claim.document].scopes
    return {
        **said(claim),
        "policy_scope": sorted(own_scopes) or None,
        "source_document_id": claim.document,
        "source_revision": hashlib.sha256(claim.revision.encode()).hexdigest(),
        "quote": claim.quote,
    }


def entity_edges(graph):
    edges = []
    for item in graph.elements():
        if len(item) == 3 and item[0][0] == item[2][0] == "Entity":
            start, edge, end = (json.loads(properties) for _, properties in item)
            edges.append((start["id"], edge["predicate"], end["id"], edge["claim_id"], edge["support"]))
    return sorted(edges)
