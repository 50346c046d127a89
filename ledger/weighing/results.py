"""What `weigh` returns."""

from dataclasses import dataclass
from typing import Literal

Basis = Literal["estimated", "held up", "set by hand", "no contests"]


@dataclass(frozen=True)
class SourceWeight:
    """`reliability` is `(right + 1.6) / (contests + 2)`, at most 0.99. `basis` says why `weight` is that, or is not."""

    source_id: str
    contests: int
    right: float
    reviewed: int
    reliability: float | None
    old_weight: float
    weight: float
    old_group: str | None
    group: str | None
    basis: Basis
    refusal: str | None = None

    @property
    def is_change(self) -> bool:
        return self.refusal is None and (self.weight, self.group) != (self.old_weight, self.old_group)


@dataclass(frozen=True)
class Copying:
    """Two sources have `shared` out of their `out_of` mistakes, or texts, in common. It does not say which copies."""

    source_id: str
    other_id: str
    basis: Literal["mistakes", "text"]
    shared: int
    out_of: int


@dataclass(frozen=True)
class SourceGroup:
    group: str
    source_ids: list[str]
    reasons: list[Copying]


@dataclass(frozen=True)
class Weighing:
    """The counts are of present facts: those that get another value, those left with none, and new ones."""

    sources: list[SourceWeight]
    groups: list[SourceGroup]
    facts_changed: int
    facts_lost: int
    facts_gained: int
    is_applied: bool
