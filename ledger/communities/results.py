"""What reads of communities return."""

from dataclasses import dataclass

from ledger.records.results import Citation, FromRow


@dataclass(frozen=True)
class Community(FromRow):
    community_id: int
    level: int
    parent_id: int | None
    size: int
    rank: int
    entity_ids: list[str]


@dataclass(frozen=True)
class GraphStatistics:
    """Each histogram goes from a size, or a degree, to how many have it."""

    entities: int
    relations: int
    components: dict[int, int]
    degrees: dict[int, int]
    community_sizes: dict[int, dict[int, int]]  # by level


@dataclass(frozen=True)
class SummaryFinding:
    text: str
    citations: list[Citation]


@dataclass(frozen=True)
class Summary(FromRow):
    community_id: int
    level: int
    rank: int
    title: str
    text: str
    is_extract: bool
    position: int
    findings: list[SummaryFinding]
