"""claim-ledger: a provenance store on PostgreSQL."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.answers.results import Answer, Exhibit, Sentence
    from ledger.asynchronous import AsyncFlow, AsyncLedger, AsyncRepository
    from ledger.audit.findings import AuditFindings
    from ledger.audit.logged import LoggedRecord
    from ledger.audit.merkle import Checkpoint
    from ledger.audit.proofs import AuditPack, Proof
    from ledger.audit.verification import Fault, Verification
    from ledger.client import Ledger
    from ledger.communities.results import Community, GraphStatistics, Summary, SummaryFinding
    from ledger.communities.summarising import SummaryEstimate
    from ledger.entities.descriptions import DescribedEntity, DescriptionCitation
    from ledger.entities.finding import FoundEntity
    from ledger.entities.proposals import MergeProposal
    from ledger.errors import (
        Busy,
        Conflict,
        EmbeddedServerError,
        InvalidInput,
        LedgerError,
        NotFound,
        NotNow,
        NotSettled,
        OutOfCredit,
        PermissionDenied,
        Postponed,
        RateLimited,
        Refused,
        SchemaMismatch,
        TimedOut,
        Unauthenticated,
        Unavailable,
        UnusableReply,
    )
    from ledger.exporting import ExportReport
    from ledger.extraction.predicates import PredicateInUse
    from ledger.facts.documents import RecordedDocument
    from ledger.facts.paging import Page
    from ledger.facts.retractions import RecordedRetraction, RetractionPreview
    from ledger.facts.sources import RecordedSource
    from ledger.ingesting.storing import Estimate, IngestReport
    from ledger.jobs.failures import FailedJob
    from ledger.jobs.heartbeat import WorkerProcess
    from ledger.jobs.pending import Pending
    from ledger.jobs.runner import WorkReport
    from ledger.jobs.status import Audience, Queue, Status, Usage
    from ledger.loading.results import LoadReport, RowChange, TableChanges
    from ledger.plans import PlanResult
    from ledger.records.caller import ALL_SCOPES
    from ledger.records.inputs import Claim, Document, Entity, Event, EventClaim, Source, Span
    from ledger.records.results import (
        Citation,
        ComparedStatement,
        Decision,
        Evidence,
        Explanation,
        Fact,
        FactChange,
        FactVersion,
        FeedItem,
        FoundFact,
        JudgedValue,
        Neighbour,
        Outcome,
        Passage,
        Problem,
        RecordedClaim,
        RelevantEntity,
        ReviewItem,
        SearchResults,
    )
    from ledger.records.vocabulary import Predicate, Vocabulary
    from ledger.remembering import NotedEntity, NotedFact, Remembered
    from ledger.report.exploring import Exploration
    from ledger.repository import Repository
    from ledger.reviewing.cases import Case, CaseSide, EntityMention, MergeCase, QuotedClaim, ShownEntity
    from ledger.reviewing.choices import Choice, Decided
    from ledger.tokens import Token
    from ledger.uploading import AddedFile
    from ledger.weighing.results import Copying, SourceGroup, SourceWeight, Weighing

__all__ = [
    "ALL_SCOPES",
    "AddedFile",
    "Answer",
    "AsyncFlow",
    "AsyncLedger",
    "AsyncRepository",
    "Audience",
    "AuditFindings",
    "AuditPack",
    "Busy",
    "Case",
    "CaseSide",
    "Checkpoint",
    "Choice",
    "Citation",
    "Claim",
    "Community",
    "ComparedStatement",
    "Conflict",
    "Copying",
    "Decided",
    "Decision",
    "DescribedEntity",
    "DescriptionCitation",
    "Document",
    "EmbeddedServerError",
    "Entity",
    "EntityMention",
    "Estimate",
    "Event",
    "EventClaim",
    "Evidence",
    "Exhibit",
    "Explanation",
    "Exploration",
    "ExportReport",
    "Fact",
    "FactChange",
    "FactVersion",
    "FailedJob",
    "Fault",
    "FeedItem",
    "FoundEntity",
    "FoundFact",
    "GraphStatistics",
    "IngestReport",
    "InvalidInput",
    "JudgedValue",
    "Ledger",
    "LedgerError",
    "LoadReport",
    "LoggedRecord",
    "MergeCase",
    "MergeProposal",
    "Neighbour",
    "NotFound",
    "NotNow",
    "NotSettled",
    "NotedEntity",
    "NotedFact",
    "OutOfCredit",
    "Outcome",
    "Page",
    "Passage",
    "Pending",
    "PermissionDenied",
    "PlanResult",
    "Postponed",
    "Predicate",
    "PredicateInUse",
    "Problem",
    "Proof",
    "Queue",
    "QuotedClaim",
    "RateLimited",
    "RecordedClaim",
    "RecordedDocument",
    "RecordedRetraction",
    "RecordedSource",
    "Refused",
    "RelevantEntity",
    "Remembered",
    "Repository",
    "RetractionPreview",
    "ReviewItem",
    "RowChange",
    "SchemaMismatch",
    "SearchResults",
    "Sentence",
    "ShownEntity",
    "Source",
    "SourceGroup",
    "SourceWeight",
    "Span",
    "Status",
    "Summary",
    "SummaryEstimate",
    "SummaryFinding",
    "TableChanges",
    "TimedOut",
    "Token",
    "Unauthenticated",
    "Unavailable",
    "UnusableReply",
    "Usage",
    "Verification",
    "Vocabulary",
    "Weighing",
    "WorkReport",
    "WorkerProcess",
]

# Lightest first. A name is imported on first use, since SQLAlchemy, psycopg and pydantic take half a second together.
_MODULES = (
    *("errors", "records.results", "records.caller", "records.inputs", "records.vocabulary"),
    *("audit.merkle", "audit.proofs", "facts.paging", "client", "asynchronous"),
    *("answers.results", "audit.verification", "communities.results", "communities.summarising"),
    *("entities.descriptions", "entities.finding", "entities.proposals", "exporting"),
    *("extraction.predicates", "facts.documents", "facts.retractions", "facts.sources", "ingesting.storing"),
    *("jobs.failures", "jobs.pending", "jobs.runner", "jobs.status", "loading.results", "plans", "report.exploring"),
    *("remembering", "reviewing.cases", "reviewing.choices", "tokens", "uploading", "weighing.results"),
)

if not TYPE_CHECKING:

    def __getattr__(name):
        for module in _MODULES if name in __all__ else ():
            if name in (found := vars(import_module(f"ledger.{module}"))):
                return found[name]
        raise AttributeError(f"module 'ledger' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
