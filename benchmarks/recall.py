"""How many of the ten nearest passages a search finds by their vectors, against an exact scan."""

import statistics
from collections.abc import Sequence

import psycopg

from ledger.db import halfvec
from ledger.models import embedding
from ledger.models.embedding import Embedder
from ledger.search.matching import POOL

# A passage that ties with the tenth is as good as the tenth.
SHARE = """
    with scored as materialized (
        select item_no, ledger_data.similarity(embedding, %(query)s) as cosine
        from ledger_data.stored_vectors('default', %(model)s, %(kind)s)
    ), best as (
        select min(cosine) as tenth, count(*) as size from (select cosine from scored order by 1 desc limit 10) ten
    )
    select count(*) filter (where cosine >= tenth)::float8 / min(size) from scored, best
    where item_no = any((
        select ledger_data.nearest(ledger_data.whole_reading('default'), %(kind)s, %(model)s, %(query)s, null, %(pool)s)
    )[:10])
"""


def at_ten(superuser_url: str, embedder: Embedder, questions: Sequence[str], kind: str = "passage") -> float:
    """It is 1 unless the set is large enough to have an index. The other kinds are `claim` and `name`."""
    asked = {"model": embedding.model_name(embedder), "kind": kind, "pool": POOL}
    with psycopg.connect(superuser_url) as connection:
        connection.execute("set enable_seqscan = off")  # as in the functions that call `nearest`

        def share(vector: str) -> float:
            [[found]] = connection.execute(SHARE, {**asked, "query": vector})
            return float(found)

        return statistics.mean(share(halfvec.as_text(each)) for each in embedding.embed(embedder, questions))
