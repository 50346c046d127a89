"""How many of the ten nearest fact vectors a search finds, against an exact scan."""

import statistics
from collections.abc import Sequence

import psycopg

from ledger.db import halfvec
from ledger.models import embedding
from ledger.models.embedding import Embedder

# A search for ten facts asks for thirty candidates.
FOUND = "select (ledger_data.best_by_vector(ledger_data.whole_reading('default'), 'claim', %s, %s, null, 30))[:10]"
EXACT = """
    select array(
        select claim_no from ledger_data.fact_vectors
        order by ledger_data.similarity(embedding, %s) desc, claim_no limit 10
    )
"""


def at_ten(superuser_url: str, embedder: Embedder, questions: Sequence[str]) -> float:
    with psycopg.connect(superuser_url) as connection:

        def share(vector: str) -> float:
            [[found]] = connection.execute(FOUND, (embedding.model_name(embedder), vector))
            [[exact]] = connection.execute(EXACT, (vector,))
            return len(set(found) & set(exact)) / len(exact)

        return statistics.mean(share(halfvec.as_text(each)) for each in embedding.embed(embedder, questions))
