"""What a service can do within one tenant and set of scopes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import IO, Annotated, Any, Concatenate, Literal, ParamSpec, TypeVar

from ledger import exporting, loading, plans, remembering, report, uploading
from ledger.answers import asking
from ledger.answers.asking import Question
from ledger.answers.results import Answer
from ledger.audit import proving, verification
from ledger.audit.merkle import Checkpoint
from ledger.audit.proofs import AuditPack, Proof
from ledger.audit.verification import Verification
from ledger.communities import reading as community_reading
from ledger.communities.results import Community, GraphStatistics, Summary
from ledger.db.replicas import Replica
from ledger.db.session import Session
from ledger.entities import descriptions, finding, proposals
from ledger.entities.descriptions import DescribedEntity
from ledger.entities.finding import FoundEntity
from ledger.entities.proposals import MergeProposal
from ledger.errors import InvalidInput
from ledger.exporting import review_sheet as sheet_writing
from ledger.extraction import predicates
from ledger.extraction.extractor import Ingestion
from ledger.extraction.predicates import PredicateInUse
from ledger.facts import citations, paging, reading, review_queue
from ledger.facts import documents as document_reading
from ledger.facts import retractions as retraction_reading
from ledger.facts import sources as source_reading
from ledger.facts.documents import RecordedDocument
from ledger.facts.paging import Page
from ledger.facts.reading import View
from ledger.facts.retractions import RecordedRetraction, RetractionPreview, TargetKind
from ledger.facts.scopes import sets_in_use
from ledger.facts.sources import RecordedSource
from ledger.ingesting import chatting, storing
from ledger.ingesting.readers import ReadOptions
from ledger.ingesting.storing import IngestReport
from ledger.ingesting.syncing import Sync
from ledger.jobs import pending, waiting
from ledger.jobs.pending import Pending
from ledger.jobs.routes import CHUNKER, Route
from ledger.jobs.waiting import Stage
from ledger.loading import LoadReport
from ledger.loading import review_sheet as sheet_loading
from ledger.models import embedding
from ledger.models.chat import Chat
from ledger.models.embedding import Embedder
from ledger.plans import PlanResult
from ledger.plans.lookups import Finders
from ledger.progress import Progress
from ledger.records import fields
from ledger.records.fields import Fields, Id, checked
from ledger.records.inputs import Claim, Document, Entity, Event, EventClaim, Source, State
from ledger.records.results import (
    Citation,
    ComparedStatement,
    Explanation,
    Fact,
    FactChange,
    FactVersion,
    FeedItem,
    Neighbour,
    Outcome,
    Problem,
    RecordedClaim,
    ReviewItem,
    SearchResults,
    WaitsFor,
)
from ledger.records.times import TimeLike
from ledger.records.vocabulary import Cardinality, Vocabulary
from ledger.remembering import NotedEntity, NotedFact, NoteToRemember, Remembered
from ledger.report import exploring
from ledger.report.exploring import Exploration
from ledger.reviewing import cases
from ledger.reviewing import choices as choosing
from ledger.reviewing.cases import Case, CaseKind, MergeCase
from ledger.reviewing.choices import Action, Choice, Decided
from ledger.search import hybrid, vectors
from ledger.search.query import Filters, Signal
from ledger.settings import Settings
from ledger.uploading import AddedFile, FileOptions
from ledger.weighing.results import Weighing
from ledger.writing import claims, deciding, definitions, documents, erasing, events, vocabularies
from ledger.writing.call import Numbered, WriteCall, raise_if_refused
from ledger.writing.deciding import Target

P = ParamSpec("P")
T = TypeVar("T")
Pathname = str | PathLike[str]


class Repository:
    """Made by `Ledger.repository`. Threads may share one, unless it joins a connection.

    A method for many records returns an outcome for each. One for a single record raises if it is refused.
    """

    def __init__(
        self,
        session: Session,
        embedder: Embedder,
        settings: Settings,
        fallbacks: Iterable[Embedder] = (),
        replica: Replica | None = None,
    ) -> None:
        self._settings = settings
        self._session = session
        self._replica = None if session.is_joined else replica
        self._embedder = embedder
        self._fallbacks = list(fallbacks)

    # Writing

    def add_document(
        self,
        document_id: str,
        text: str,
        *,
        source_id: str,
        title: str | None = None,
        uri: str | None = None,
        metadata: dict[str, Any] | None = None,
        published_at: TimeLike | None = None,
        policy_scope: list[str] | None = None,
        extract: bool = False,
    ) -> str:
        """Publishes a text, as a new document or a further revision of one. Returns the revision's name.

        With `extract`, the workers have the model read it.
        """
        document = Document(
            document_id=document_id,
            text=text,
            source_id=source_id,
            title=title,
            uri=uri,
            metadata=metadata,
            published_at=published_at,
            policy_scope=policy_scope,
        )
        raise_if_refused(self.add_documents([document], extract=extract)[0])
        return documents.revision_of(text)

    def add_documents(self, records: Iterable[Document | Fields], *, extract: bool = False) -> list[Outcome]:
        """As `add_document`, in batches."""
        outcomes = documents.add(WriteCall(self._session), _numbered(records), _route(extract))
        return sorted(outcomes, key=lambda outcome: outcome.line)

    def add_messages(
        self,
        messages: Iterable[object],
        conversation_id: str,
        *,
        user_id: str | None = None,
        source_id: str | None = None,
        title: str | None = None,
        published_at: TimeLike | None = None,
        policy_scope: list[str] | None = None,
        extract: bool = True,
    ) -> list[Outcome]:
        """Adds a conversation's next messages, or all of them so far. Those that are stored already are `present`.

        Conversations with one `user_id` have one user, the entity `user:` and that id.
        """
        about = {"user_id": user_id, "source_id": source_id, "title": title, "published_at": published_at}
        conversation = chatting.ConversationOptions.of(
            about | {"conversation_id": conversation_id, "policy_scope": policy_scope}
        )
        return chatting.add(WriteCall(self._session), messages, conversation, _route(extract))

    def append(self, records: Iterable[Claim | Fields], *, as_reviewer: bool = False) -> list[Outcome]:
        """Appends claims, in batches. Only `as_reviewer` may they have a state other than candidate."""
        return list(claims.append(WriteCall(self._session, as_reviewer), _numbered(records)))

    def add_entities(self, records: Iterable[Entity | Fields]) -> list[Outcome]:
        """Gives ids their names, types and descriptions."""
        return list(definitions.add_entities(WriteCall(self._session), _numbered(records)))

    def record_event(
        self,
        event_id: str,
        *,
        source_id: str,
        time: TimeLike,
        payload: Any,
        participants: Iterable[str] = (),
        claims: Iterable[EventClaim | Fields] = (),
        type: str | None = None,
        policy_scope: list[str] | None = None,
    ) -> list[Outcome]:
        """Records what a program reports, with claims that cite its payload. Returns the claims' outcomes."""
        event = Event.of(
            {
                "event_id": event_id,
                "source_id": source_id,
                "time": time,
                "payload": payload,
                "participants": participants,
                "claims": claims,
                "type": type,
                "policy_scope": policy_scope,
            }
        )
        of_event, *of_claims = events.record(WriteCall(self._session), [(1, event)])
        raise_if_refused(of_event)
        return [Outcome(n, each.id, each.status, each.field, each.reason) for n, each in enumerate(of_claims, start=1)]

    def remember(
        self,
        text: str,
        facts: Iterable[NotedFact | Fields] = (),
        entities: Iterable[NotedEntity | Fields] = (),
        *,
        source_id: str | None = None,
        policy_scope: list[str] | None = None,
        timeout: float = 0,
    ) -> Remembered:
        """Stores a new note with the facts and names that it states, or nothing if any of them is refused.

        Its source is by default the actor. If it lists no facts and a model is set, that extracts them. It then waits
        up to `timeout` seconds for the workers.
        """
        note = NoteToRemember.of({"text": text, "facts": facts, "entities": entities})
        route = _route(not note.facts and Chat(self._settings).model is not None)
        model = embedding.model_name(self._embedder)
        return remembering.remember(self._session, note, source_id, policy_scope, route, timeout, model)

    def set_weight(self, source_id: str, weight: float, *, group: str | None = None) -> Outcome:
        """From now on in ledger time, for the whole tenant. The sources of one `group` count as one witness.

        You must see all the source's documents. Without a `group` it keeps the one that it has. Its own id takes it
        out of any.
        """
        source = Source(source_id=source_id, weight=fields.checked(fields.Share, "weight", weight), group=group)
        return raise_if_refused(self.set_weights([source])[0])

    def set_weights(self, records: Iterable[Source | Fields]) -> list[Outcome]:
        """As `set_weight`, for many sources at once."""
        return list(definitions.set_weights(WriteCall(self._session), _numbered(records), is_loaded=False))

    def weigh(self, *, apply: bool = False, overwrite: bool = False, keep_facts: bool = True) -> Weighing:
        """Estimates each source's weight from the claims that you may see, and proposes groups of those that copy.

        Only `apply` writes. `overwrite` also replaces the weights that a person set. Without `keep_facts`, a weight
        may fall so low that facts which rest on it are lost.
        """
        from ledger.weighing.weigh import weigh  # It loads numpy.

        flags = {"apply": apply, "overwrite": overwrite, "keep_facts": keep_facts}
        return weigh(self._session, **{name: checked(bool, name, value) for name, value in flags.items()})

    def set_vocabulary(self, vocabulary: Vocabulary | Fields, *, mode: vocabularies.Mode | None = None) -> Outcome:
        """Refuses one that would reject stored claims or drop their rules, unless `mode` is "add" or "replace"."""
        mode = checked(vocabularies.Mode | None, "mode", mode)
        outcome = vocabularies.set_vocabulary(WriteCall(self._session), Vocabulary.of(vocabulary), mode)
        return raise_if_refused(outcome)

    def set_cardinality(self, predicate: str, cardinality: Cardinality, *, publish: bool = False) -> Outcome:
        """Overrides an extractor, in the vocabulary. A name that only restricted claims use needs `publish`."""
        asked = checked(Id, "predicate", predicate), checked(Cardinality, "cardinality", cardinality)
        return raise_if_refused(predicates.set_cardinality(self._session, *asked, checked(bool, "publish", publish)))

    def reread(self, documents: str | Iterable[str] | None = None, *, dry_run: bool = False) -> int:
        """Queues for extraction the chunks that were read under another vocabulary. Returns how many."""
        ids = checked(list[Id] | None, "documents", [documents] if isinstance(documents, str) else documents)
        return predicates.reread(self._session, ids, checked(bool, "dry_run", dry_run))

    def load(
        self,
        /,
        path: Pathname,
        *,
        as_reviewer: bool = False,
        progress: Progress | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        **load_options: Any,
    ) -> LoadReport:
        """Loads a load folder, or one of its files. Good rows are kept, and the report names each bad one."""
        options = loading.LoadOptions(**load_options)
        return loading.load(WriteCall(self._session, as_reviewer), Path(path), options, progress, on_problem)

    def ingest(
        self,
        /,
        paths: Pathname | Iterable[Pathname],
        *,
        extract: bool = True,
        chunk_size: int | None = None,
        chunk_overlap: int | None = None,
        gleanings: int | None = None,
        prune: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        **read_options: Any,
    ) -> IngestReport:
        """Stores files as documents, for the workers to chunk and extract. A dry run only returns an `Estimate`.

        A file's rows replace its earlier ones. `prune` also outdates the documents of files that are gone.

        `read_options` are `source_id`, `root`, `text_column`, `id_column`, `published_at`, `dates`, `sheet`,
        `encoding` and `policy_scope`.
        """
        listed = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
        chunking = {"size": chunk_size, "overlap": chunk_overlap}
        settings = Ingestion.of({"chunking": chunking, "extract": extract, "gleanings": gleanings})
        options, prune = ReadOptions(**read_options), checked(bool, "prune", prune)
        sync = Sync(WriteCall(self._session), listed, options, prune=prune, is_dry_run=dry_run, progress=progress)
        if dry_run:
            return storing.estimate(sync, settings, Chat(self._settings), on_problem)
        return storing.ingest(sync, settings, on_problem)

    def add_file(
        self, /, content: IO[bytes], name: str, *, progress: Progress | None = None, **file_options: Any
    ) -> AddedFile:
        """Stores a file that has no path, as `ingest` or `load` would. Its source and name make it the same file."""
        options = FileOptions(**file_options)
        if options.extract is None:
            options = options.model_copy(update={"extract": Chat(self._settings).model is not None})
        return uploading.add(self._session, content, name, options, progress)

    def pending(self, since: TimeLike) -> Pending:
        """What the workers have still to do with the records that you may see, of those written from then on."""
        has_model = Chat(self._settings).model is not None
        return pending.since(self._session, since, embedding.model_name(self._embedder), has_model)

    def settle(self) -> datetime:
        """Gives a ledger time to all that has committed, and returns a `known_at` that includes it."""
        self._session.seal()
        with self._session.transaction() as transaction:
            settled: datetime = transaction.value("select coalesce(ledger.settled_at(), statement_timestamp())")
        return settled

    def wait(self, until: Stage = "facts", *, timeout: float = 30) -> None:
        """Returns once running workers have taken all that has committed as far as that, or raises TimedOut."""
        waiting.wait(self._session, until, embedding.model_name(self._embedder), timeout)

    # Reading. `valid_at` is world time and `known_at` ledger time; both default to now.

    def facts(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        *,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
    ) -> list[Fact]:
        """What holds, of one subject or predicate or of all. For many, use `facts_page`."""
        return self._read(reading.facts, subject, predicate, View.checked(valid_at, known_at, min_weight))

    def facts_page(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        *,
        after: str | None = None,
        limit: int = 1000,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
    ) -> Page[Fact]:
        """`after` is the `next` of the page before. Fix both clocks to page through one state of the ledger."""
        view = View.checked(valid_at, known_at, min_weight)
        return self._read(paging.facts, subject, predicate, view, after, limit)

    def claims_page(
        self,
        *,
        subject: str | None = None,
        document: str | None = None,
        state: State | None = None,
        claim_ids: Iterable[str] | None = None,
        after: str | None = None,
        limit: int = 1000,
    ) -> Page[RecordedClaim]:
        """Claims as they were written, with their present state, in order of id."""
        return self._read(paging.claims, subject, document, state, claim_ids, after, limit)

    def citations(self, claim_ids: Iterable[str]) -> list[Citation]:
        """The quote of each of these claims that you may see, whatever its state, in the order given."""
        return self._read(citations.listed, claim_ids)

    def document(self, document_id: str, *, revision: str | None = None, text: bool = True) -> RecordedDocument:
        """A document's details, with the text of its current revision or of the one that a citation names."""
        return self._read(document_reading.get, document_id, revision, text)

    def documents(
        self, *, source: str | None = None, text: bool = False, after: str | None = None, limit: int = 100
    ) -> Page[RecordedDocument]:
        """Those that are not withdrawn or deleted, by id. With `text`, a page of long ones ends early."""
        return self._read(document_reading.listed, source, text, after, limit)

    def sources(
        self,
        *,
        source: str | None = None,
        containing: str | None = None,
        count_to: int = 1000,
        after: str | None = None,
        limit: int = 100,
    ) -> Page[RecordedSource]:
        """By id, with their weights. `containing` is a part of the id, in any case. Each count stops at `count_to`."""
        return self._read(source_reading.listed, source, containing, count_to, after, limit)

    def why(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
    ) -> list[Explanation]:
        """For each of the subject's facts, current or not: its value, score, rivals and evidence."""
        return self._read(reading.why, subject, predicate, View.checked(valid_at, known_at, min_weight))

    def history(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
    ) -> list[FactVersion]:
        """Every FactVersion, in order of start, with its status at `valid_at`."""
        return self._read(reading.history, subject, predicate, View.checked(valid_at, known_at, min_weight))

    def neighbours(
        self,
        entity_id: str,
        *,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
    ) -> list[Neighbour]:
        """The entities that are one fact away, in either direction, each with that fact."""
        return self._read(reading.neighbours, entity_id, View.checked(valid_at, known_at, min_weight))

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
        predicate: str | None = None,
        without: Iterable[Signal] = (),
        since: TimeLike | None = None,
        sources: Iterable[str] | None = None,
        documents: Iterable[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> SearchResults:
        """Up to `limit` each of passages, facts and entities.

        `predicate` narrows the facts. The last four narrow the documents whose passages and facts are found.
        """
        filters = Filters.of({"since": since, "sources": sources, "documents": documents, "metadata": metadata})
        view = View.checked(valid_at, known_at, min_weight)
        left_out = frozenset(fields.checked(Annotated[list[Signal], fields.ONE_OR_MORE], "without", without))
        return self._read(hybrid.search, self._embed_query, query, limit, view, predicate, left_out, filters)

    def ask(
        self,
        question: str,
        limit: int = 10,
        *,
        mode: Literal["local", "global"] = "local",
        level: int = 0,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
        since: TimeLike | None = None,
        sources: Iterable[str] | None = None,
        documents: Iterable[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Answer:
        """An answer with citations: from a search or, if global, from the summaries of one level.

        With no model it is the best fact or sentence.
        """
        asked = Question(
            question=question,
            limit=limit,
            mode=mode,
            level=level,
            valid_at=valid_at,
            known_at=known_at,
            min_weight=min_weight,
            since=since,
            sources=sources,
            documents=documents,
            metadata=metadata,
        )
        return self._read(asking.answer, Chat(self._settings), self._embed_query, asked)

    def query(self, intent: str, arguments: Fields | str, *, timeout: float = plans.SECONDS) -> PlanResult:
        """Runs a safe plan. The intent and its arguments, a mapping or its JSON, may come from anyone."""
        return self._read(plans.run, self._finders(), intent, arguments, timeout)

    def tools(self) -> list[dict[str, Any]]:
        """The intents as `tools` for the `openai` client. Pass each call that the model makes to `query`."""
        return self._read(plans.tools, self._finders())

    def find_entities(self, name: str, limit: int = 5, type: str | None = None) -> list[FoundEntity]:
        """The entities with this id, or whose names are most like this one, best first."""
        return self._read(finding.find, self._embedder, name, limit, type)

    def names(self, entity_ids: Iterable[str]) -> dict[str, str]:
        """The present name of each of these that has one."""
        return self._read(reading.names, list(entity_ids))

    def entity(self, entity_id: str) -> DescribedEntity:
        """An entity under any of its ids, with one description and its citations."""
        return self._read(descriptions.describe, entity_id)

    def changes(self, since: TimeLike, until: TimeLike | None = None) -> list[FactChange]:
        """How the facts believed at `until` differ from those believed at `since`."""
        return self._read(reading.changes, since, until)

    def predicates(self) -> list[PredicateInUse]:
        """Those in use, with whether each has one value at a time, and who said so."""
        return self._read(predicates.listed)

    def compare_extractors(self, first: str, second: str) -> list[ComparedStatement]:
        """Each statement that either version drew from a document. Another window, stance or unit makes another."""
        return self._read(reading.compare_extractors, first, second)

    def feed(self, after: int = 0, limit: int = 1000) -> list[FeedItem]:
        """The records after a position, in order. Pass the last position that you saw to go on."""
        return self._read(reading.feed, after, limit)

    def report(
        self,
        path: Pathname,
        *,
        entity: str | None = None,
        document: str | None = None,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
        whole_texts: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Writes one self-contained HTML file about an entity, a document or, with neither, the tenant.

        Of each cited text it holds only the quoted sentences or rows, unless you ask for `whole_texts`.
        """
        view = View.checked(valid_at, known_at, min_weight)
        self._read(report.write, Path(path), entity, document, view, whole_texts, progress)

    def explore(
        self,
        *,
        entity: str | None = None,
        document: str | None = None,
        predicate: str | None = None,
        fact: str | None = None,
        claim: str | None = None,
        after: str | None = None,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        min_weight: float = 0,
    ) -> Exploration:
        """One page of what a report on an entity or a document holds, as data.

        The page also holds the fact that has the id `fact`, or the claim `claim`, wherever that comes in the order.
        """
        view = View.checked(valid_at, known_at, min_weight)
        return self._read(exploring.read, entity, document, predicate, fact, claim, after, view)

    def scope_sets(self) -> list[list[str]]:
        """The sets of scopes that the documents, claims and entities which you may see have."""
        return self._read(sets_in_use)

    # Communities. These read the present, for the audience of your scopes.

    def communities(self, level: int | None = None) -> list[Community]:
        """The groups of closely related entities, by level and then by rank. Level 0 is the coarsest."""
        return self._read(community_reading.communities, level)

    def graph_statistics(self) -> GraphStatistics:
        """The size and shape of the graph that the communities are found in."""
        return self._read(community_reading.statistics)

    def summaries(self, level: int = 0, query: str | None = None, limit: int | None = None) -> list[Summary]:
        """By relevance to `query`, and then by rank. Where a branch ends above `level`, its leaf stands in."""
        return self._read(community_reading.summaries, level, query, limit)

    # Deciding

    def review_queue(
        self,
        limit: int = 100,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        source: str | None = None,
        waits_for: WaitsFor | None = None,
    ) -> list[ReviewItem]:
        """The start of the queue: what only a reviewer can accept, contests, reworded claims, and other candidates.

        Contests come least believed first, with a row for each side. All else comes oldest first.
        """
        return self._read(review_queue.first, review_queue.Filter.checked(subject, predicate, source, waits_for), limit)

    def review_page(
        self,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        source: str | None = None,
        waits_for: WaitsFor | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> Page[ReviewItem]:
        """The queue a page at a time. `after` is the `next` of the page before."""
        asked = review_queue.Filter.checked(subject, predicate, source, waits_for)
        return self._read(review_queue.page, asked, after, limit)

    def review_cases(
        self,
        kind: CaseKind,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        source: str | None = None,
        waits_for: WaitsFor | None = None,
        after: str | None = None,
        limit: int = 20,
    ) -> Page[Case]:
        """Whole contests, or the other claims that wait, with names, quotes and the reason why one side leads."""
        asked = review_queue.Filter.checked(subject, predicate, source, waits_for)
        return self._read(cases.page, kind, asked, after, limit)

    def merge_cases(self, *, after: str | None = None, limit: int = 20) -> Page[MergeCase]:
        """The merge proposals a page at a time, with what is known of both entities."""
        return self._read(cases.merges, after, limit)

    def decide(
        self,
        action: Action,
        *,
        claim_id: str | None = None,
        entity_id: str | None = None,
        other_id: str | None = None,
        reason: str | None = None,
        seen: str | None = None,
    ) -> Decided:
        """Decides a claim or a pair of entities, or undoes the latest decision on it.

        With the `seen` of a case or of your last decision, it raises Conflict if anything else was decided there since.
        """
        ids = {"claim_id": claim_id, "entity_id": entity_id, "other_id": other_id}
        return choosing.decide(self._session, {"action": action, "reason": reason, "seen": seen, **ids})

    def decide_many(self, choices: Iterable[Choice | Fields]) -> list[Decided]:
        """Up to 500 decisions, in order. One that is stale or refused does not stop the others."""
        return choosing.decide_many(self._session, choices)

    def export_review_queue(
        self,
        path: Pathname,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        source: str | None = None,
        waits_for: WaitsFor | None = None,
    ) -> exporting.ExportReport:
        """Writes the queue to a new CSV file, with empty `verdict` and `reason` columns for `load_verdicts`."""
        asked = review_queue.Filter.checked(subject, predicate, source, waits_for)
        return self._read(sheet_writing.write, Path(path), asked)

    def load_verdicts(self, path: Pathname, *, on_problem: Callable[[Problem], None] | None = None) -> LoadReport:
        """Records the verdicts in such a file. Good rows are kept, and the report names each bad one."""
        return sheet_loading.load(self._session, Path(path), on_problem)

    def accept(self, claim_ids: str | Iterable[str], reason: str = deciding.ACCEPTED) -> None:
        """Accepts all these claims, whatever their support, or none if one is refused."""
        deciding.review(self._session, claim_ids, "accepted", reason)

    def reject(self, claim_ids: str | Iterable[str], reason: str) -> None:
        """Rejects all these claims, or none if one is refused."""
        deciding.review(self._session, claim_ids, "rejected", reason)

    def confirm_outdated(self, claim_ids: str | Iterable[str], reason: str = deciding.CONFIRMED) -> None:
        """Takes reworded claims off the queue. Each stays outdated, and still counts for the time before the change."""
        deciding.review(self._session, claim_ids, "outdated", reason)

    def prefer(self, claim_id: str, reason: str) -> None:
        """Makes the claim's value win its contest, for as long as the claim is live. Later news can still end it."""
        deciding.prefer(self._session, claim_id, reason)

    def unprefer(self, claim_id: str, reason: str = deciding.UNDONE) -> None:
        """Undoes `prefer`, so that the evidence decides again."""
        deciding.unprefer(self._session, claim_id, reason)

    def merge(
        self, entity_id: str, into: str, reason: str = deciding.SAME, *, policy_scope: list[str] | None = None
    ) -> str:
        """Makes two ids one entity from now on, for those who can see both. Returns the id that stands for both.

        `policy_scope` publishes it instead: all who hold those scopes will see the merge, both ids and the reason.
        """
        return deciding.merge(self._session, entity_id, into, reason, policy_scope)

    def unmerge(self, entity_id: str, reason: str = deciding.DIFFERENT) -> str:
        """Undoes an entity's merge, and keeps the workers from repeating it. Returns the id that it left."""
        return deciding.unmerge(self._session, entity_id, reason)

    def merge_proposals(self, limit: int = 100) -> list[MergeProposal]:
        """Pairs that may be one entity, likeliest first; those that only a reviewer can decide come before the rest."""
        return self._read(proposals.listed, limit)

    def keep_apart(self, entity_id: str, other_id: str, reason: str = deciding.DIFFERENT) -> None:
        """Refuses a merge, proposed or not. The workers will never make it."""
        deciding.keep_apart(self._session, entity_id, other_id, reason)

    def impact(
        self,
        *,
        claim: str | None = None,
        document: str | None = None,
        source: str | None = None,
        extractor: str | None = None,
    ) -> list[FactChange]:
        """What `retract` would do to the present facts."""
        return self._read(deciding.impact, Target.one_of(claim, document, source, extractor))

    def preview_retraction(
        self,
        *,
        claim: str | None = None,
        document: str | None = None,
        source: str | None = None,
        extractor: str | None = None,
        limit: int = 50,
        judge_to: int | None = None,
    ) -> RetractionPreview:
        """The `impact` in brief, with up to `limit` changes of each kind, and whether it is retracted already.

        With `judge_to`, it works out only the first facts, of about that many claims, and says if it left some out.
        """
        target = Target.one_of(claim, document, source, extractor)
        return self._read(retraction_reading.preview, *target, limit, judge_to)

    def retractions(
        self, kind: TargetKind = "document", *, after: str | None = None, limit: int = 100
    ) -> Page[RecordedRetraction]:
        """Those of one kind that are in force, by the id of their target."""
        return self._read(retraction_reading.listed, kind, after, limit)

    def retract(
        self,
        *,
        claim: str | None = None,
        document: str | None = None,
        source: str | None = None,
        extractor: str | None = None,
        reason: str,
    ) -> int:
        """Withdraws one of these within your scopes, at once. Returns how many of your claims it retracted."""
        return deciding.retract(self._session, Target.one_of(claim, document, source, extractor), reason)

    def reinstate(
        self,
        *,
        claim: str | None = None,
        document: str | None = None,
        source: str | None = None,
        extractor: str | None = None,
        reason: str,
    ) -> int:
        """Lifts a retraction, or lets an erased document's id be used again. Returns how many claims it freed."""
        return deciding.reinstate(self._session, Target.one_of(claim, document, source, extractor), reason)

    def erase(
        self,
        *,
        document: str | None = None,
        source: str | None = None,
        scope: str | None = None,
        reason: str = "erased on request",
        progress: Progress | None = None,
    ) -> int:
        """Destroys a document, or all that you may see of a source or a scope, with all that came from it, for good.

        Returns how many records went.
        """
        match document, source, scope:
            case (id, None, None) if id is not None:
                return deciding.erase_document(self._session, id, reason)
            case (None, id, None) if id is not None:
                return erasing.erase_all(self._session, "source", id, reason, progress)
            case (None, None, id) if id is not None:
                return erasing.erase_all(self._session, "scope", id, reason, progress)
        raise InvalidInput("Name exactly one document, source or scope.")

    def move(
        self, *, document: str, policy_scope: list[str] | None = None, source_id: str | None = None, reason: str
    ) -> int:
        """Changes the scopes or the source of a document, or of all a file's rows, and keeps its claims and reviews.

        You must hold both the old scopes and the new. Returns how many documents changed.
        """
        return deciding.move(self._session, document, policy_scope, source_id, reason)

    def export(
        self, /, path: Pathname, format: str | None = None, *, progress: Progress | None = None, **export_options: Any
    ) -> exporting.ExportReport:
        """Writes all that you may see: as a load folder, or in another format."""
        if format == "audit":
            self._session.seal()
        return self._read(exporting.export, Path(path), format, progress, **export_options)

    # Tamper evidence

    def verify(self, checkpoint: Checkpoint | None = None, *, progress: Progress | None = None) -> Verification:
        """Checks the whole tenant against its log and, given a checkpoint, that the log still starts with it."""
        return self._read(verification.verify, checkpoint, progress)

    def checkpoint(self) -> Checkpoint:
        self._session.seal()
        return self._read(verification.checkpoint)

    def prove(self, claim_id: str, checkpoint: Checkpoint | None = None, *, progress: Progress | None = None) -> Proof:
        """A claim with its quote and decisions, proved against the checkpoint or else the log as it is now."""
        self._session.seal()
        return self._read(proving.prove, claim_id, checkpoint, progress)

    def audit_pack(
        self,
        entity: str,
        predicate: str | None = None,
        *,
        part: int = 1,
        checkpoint: Checkpoint | None = None,
        progress: Progress | None = None,
    ) -> AuditPack:
        """An entity's claims, or one fact's, with their quotes, decisions and proofs, for `ledger check-proof`."""
        self._session.seal()
        return self._read(proving.pack, entity, predicate, part, checkpoint, progress)

    def _read(self, read: Callable[Concatenate[Session, P], T], /, *arguments: P.args, **options: P.kwargs) -> T:
        if self._replica is None:
            return read(self._session, *arguments, **options)
        caller = self._session.caller
        return self._replica.read(lambda database: read(Session(database, caller), *arguments, **options))

    def _finders(self) -> Finders:
        return Finders(
            search=lambda session, query, most, view: hybrid.search(session, self._embed_query, query, most, view),
            find=lambda session, name, most, kind: finding.find(session, self._embedder, name, most, kind),
        )

    def _embed_query(self, stored: vectors.Models, texts: Sequence[str]) -> vectors.Embedded:
        return vectors.embed_query(stored, texts, [self._embedder, *self._fallbacks])


def _route(extract: bool) -> str | None:
    return Route([CHUNKER], Ingestion().model_dump()).as_json() if checked(bool, "extract", extract) else None


def _numbered(records: Iterable[object]) -> Iterable[Numbered]:
    if isinstance(records, str | Mapping | fields.Record):
        raise InvalidInput("Give a list of records, even for one.")
    return enumerate(records, start=1)
