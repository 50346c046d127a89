"""The methods of the repository that HTTP serves, each at `/v1/` and its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ledger import limits
from ledger.repository import Repository
from ledger.tokens import Role


@dataclass(frozen=True)
class Operation:
    """One for a reader is a GET, and any other a POST. No request can give the parameters in `without`.

    Only a reviewer may set those in `for_reviewers`.
    """

    method: Callable[..., Any]
    role: Role = "reader"
    without: tuple[str, ...] = ()
    for_reviewers: tuple[str, ...] = ()
    is_long: bool = False  # It waits for a model or the workers, or reads a whole tenant.
    largest_limit: int = limits.REQUEST_PAGE

    @property
    def name(self) -> str:
        return self.method.__name__

    @property
    def is_read(self) -> bool:
        return self.role == "reader"

    def role_for(self, arguments: Mapping[str, Any]) -> Role:
        return "reviewer" if any(map(arguments.get, self.for_reviewers)) else self.role


OPERATIONS = (
    Operation(Repository.facts),
    Operation(Repository.facts_page),
    Operation(Repository.claims_page),
    Operation(Repository.citations),
    Operation(Repository.document),
    Operation(Repository.documents),
    Operation(Repository.sources),
    Operation(Repository.why),
    Operation(Repository.history),
    Operation(Repository.neighbours),
    Operation(Repository.explore),
    Operation(Repository.search),
    Operation(Repository.ask, is_long=True),
    Operation(Repository.query, without=("timeout",)),
    Operation(Repository.tools),
    Operation(Repository.find_entities),
    Operation(Repository.names),
    Operation(Repository.entity),
    Operation(Repository.changes),
    Operation(Repository.predicates),
    Operation(Repository.compare_extractors),
    Operation(Repository.feed),
    Operation(Repository.scope_sets),
    Operation(Repository.communities),
    Operation(Repository.graph_statistics),
    Operation(Repository.summaries),
    Operation(Repository.review_queue),
    Operation(Repository.review_page),
    Operation(Repository.review_cases, largest_limit=limits.CASES_ON_A_PAGE),
    Operation(Repository.merge_cases, largest_limit=limits.CASES_ON_A_PAGE),
    Operation(Repository.merge_proposals),
    Operation(Repository.impact),
    Operation(Repository.preview_retraction, is_long=True),
    Operation(Repository.retractions),
    Operation(Repository.pending),
    Operation(Repository.weigh, without=("apply",), is_long=True),
    Operation(Repository.audit_pack, is_long=True),
    Operation(Repository.settle),
    Operation(Repository.wait, is_long=True),
    # Writing
    Operation(Repository.add_document, "writer"),
    Operation(Repository.add_documents, "writer"),
    Operation(Repository.add_messages, "writer"),
    Operation(Repository.append, "writer", for_reviewers=("as_reviewer",)),
    Operation(Repository.add_entities, "writer"),
    Operation(Repository.record_event, "writer"),
    Operation(Repository.remember, "writer", is_long=True),
    Operation(Repository.set_weight, "writer"),
    Operation(Repository.set_weights, "writer"),
    Operation(Repository.set_vocabulary, "writer"),
    Operation(Repository.set_cardinality, "writer"),
    Operation(Repository.retract, "writer", is_long=True),
    # Deciding
    Operation(Repository.decide, "reviewer"),
    Operation(Repository.decide_many, "reviewer", is_long=True),
    Operation(Repository.accept, "reviewer"),
    Operation(Repository.reject, "reviewer"),
    Operation(Repository.confirm_outdated, "reviewer"),
    Operation(Repository.prefer, "reviewer"),
    Operation(Repository.unprefer, "reviewer"),
    Operation(Repository.merge, "reviewer"),
    Operation(Repository.unmerge, "reviewer"),
    Operation(Repository.keep_apart, "reviewer"),
    Operation(Repository.reinstate, "reviewer", is_long=True),
    Operation(Repository.move, "reviewer", is_long=True),
    Operation(Repository.erase, "reviewer", is_long=True),
)
