"""Finding passages, facts and entities by keywords, vectors and a walk, with no language model."""

from typing import Annotated

from pydantic import Field

from ledger import limits

Limit = Annotated[int, Field(ge=1, le=limits.SEARCH_RESULTS)]
