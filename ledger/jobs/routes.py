"""Where stored records go next."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

# The `flow_id` of the jobs and claims that belong to no instance of a flow.
NO_FLOW = "default"
# The queues of the two steps from a revision to claims. `ingest` uses them, and a flow may.
CHUNKER = "chunker"
EXTRACTOR = "kg-extract-relationships"


@dataclass(frozen=True)
class Route:
    """`readers` are the queues that get a job. Its `settings` travel with each job, for work outside any flow."""

    readers: Sequence[str]
    settings: dict[str, Any] | None = None
    flow_id: str = NO_FLOW
    flow_template: str | None = None
    flow_version: int | None = None

    def as_json(self) -> str:
        """As a `ledger_data.route`."""
        steps = {"to_cut": CHUNKER in self.readers, "to_extract": EXTRACTOR in self.readers}
        others = [each for each in self.readers if each not in (CHUNKER, EXTRACTOR)]
        return json.dumps({**asdict(self), **steps, "readers": others})
