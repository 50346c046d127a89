"""Which model a search compares vectors with, while one may be replacing another."""

from collections.abc import Sequence
from typing import NamedTuple

from ledger.db import halfvec
from ledger.db.session import Session
from ledger.errors import Unavailable
from ledger.models import embedding
from ledger.models.embedding import Embedder

FALLBACK = "This search used only keywords and the walk."


class Embedded(NamedTuple):
    model: str | None = None
    vector: str | None = None  # as pgvector writes it
    note: str | None = None


def embed_query(session: Session, text: str, embedders: Sequence[Embedder]) -> Embedded:
    """`embedders` has the process's own first, and then those that it may have replaced."""
    stored = {row["model"]: row["is_whole"] for row in session.rows("select * from ledger_data.embedding_models()")}
    # A model that is catching up serves only if there is no whole one.
    serving = [model for model, is_whole in stored.items() if is_whole] or list(stored)
    embedder = next((each for each in embedders if embedding.model_name(each) in serving), None)
    if not stored:
        return Embedded(note=f"Nothing is embedded yet. {FALLBACK}")
    own = embedding.model_name(embedders[0])
    if embedder is None:
        return Embedded(note=f"The vectors are of {serving[0]}, and those of {own} are not ready. {FALLBACK}")
    model = embedding.model_name(embedder)
    try:
        [vector] = embedding.embed(embedder, [text])
    except Unavailable as error:
        return Embedded(note=f"{str(error).rstrip('.')}. {FALLBACK}")
    note = None
    if not stored[model]:
        note = f"Not everything is embedded with {model} yet."
    elif model != own:
        note = f"This search used the vectors of {model}, since those of {own} are not ready."
    return Embedded(model, halfvec.literal(vector), note)
