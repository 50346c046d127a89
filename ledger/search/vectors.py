"""Embedding a query, with the model that serves while one may be replacing another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ledger.db import halfvec
from ledger.db.database import Row
from ledger.db.session import Session
from ledger.errors import Unavailable
from ledger.models import embedding
from ledger.models.embedding import Embedder
from ledger.search import calls
from ledger.search.calls import Call

FALLBACK = "This search used only keywords and links."
MOST_LABELS = 20_000
MODELS = Call("ledger_data.embedding_models()", (), "model, is_whole")


class Embedded(NamedTuple):
    model: str | None = None
    vectors: Any = None  # a row of numbers for each text
    note: str | None = None


EmbedTexts = Callable[[Sequence[str]], Embedded]
Models = Mapping[str, bool]  # those that a tenant has vectors of, newest first, and whether each has them all
EmbedQuery = Callable[[Models, Sequence[str]], Embedded]

# The vectors of predicates and types, by model and text. Searches ask for the same few again and again.
_labels: dict[tuple[str, str], Any] = {}


def models_of_rows(rows: Iterable[Row]) -> Models:
    return {row["model"]: row["is_whole"] for row in rows}


def stored_models(session: Session) -> Models:
    with session.statements() as transaction:
        return models_of_rows(*calls.as_rows(transaction, MODELS))


def embed_query(stored: Models, texts: Sequence[str], embedders: Sequence[Embedder]) -> Embedded:
    """`embedders` has the process's own first, and then those that it may have replaced."""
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
        vectors = embedding.embed(embedder, texts)
    except Unavailable as error:
        return Embedded(note=f"{str(error).rstrip('.')}. {FALLBACK}")
    note = None
    if not stored[model]:
        note = f"Not everything is embedded with {model} yet."
    elif model != own:
        note = f"This search used the vectors of {model}, since those of {own} are not ready."
    return Embedded(model, vectors, note)


class Meanings:
    """One search's vectors, at unit length and all of one model. Without a model there are none."""

    def __init__(self, embed: EmbedTexts | None, questions: Iterable[str]) -> None:
        self._embed = embed
        self._vectors: dict[str, Any] = {}
        self._cosines: dict[tuple[str, str], float] = {}
        self.model: str | None = None
        self.note: str | None = None
        if embed:
            texts = list(dict.fromkeys(questions))
            self.model, _, self.note = found = embed(texts)
            self._keep(texts, found)

    def __getitem__(self, text: str) -> Any:
        """None unless it was embedded."""
        return self._vectors.get(text)

    def add(self, texts: Iterable[str], *, are_labels: bool = False) -> None:
        if not (self._embed and self.model):
            return
        texts = list(dict.fromkeys(texts))
        if are_labels:
            self._vectors |= {text: vector for text in texts if (vector := _labels.get((self.model, text))) is not None}
        if new := [text for text in texts if text not in self._vectors]:
            try:
                found = self._embed(new)
            except Exception as error:  # A stored text that the embedder refuses must not fail every search near it.
                found = Embedded(
                    note=f"The embedder failed on some facts ({type(error).__name__}), so they went by their words."
                )
            self._keep(new, found)
            self.note = self.note or found.note
            if are_labels:
                if len(_labels) > MOST_LABELS:
                    _labels.clear()
                _labels.update({(self.model, text): self[text] for text in new if text in self._vectors})

    def cosine(self, first: str, second: str) -> float:
        if (known := self._cosines.get((first, second))) is None:
            one, other = self[first], self[second]
            if one is None or other is None:
                return 0.0
            known = self._cosines[first, second] = round(float(one.dot(other)), 6)
        return known

    def cosine_with_mean(self, text: str, others: Iterable[str]) -> float:
        vectors = [vector for each in others if (vector := self[each]) is not None]
        if self[text] is None or not vectors:
            return 0.0
        total: Any = sum(vectors)
        return round(float(self[text].dot(total)) / (float(total.dot(total)) ** 0.5 or 1), 6)

    def _keep(self, texts: Sequence[str], found: Embedded) -> None:
        import numpy as np

        if found.model and found.model == self.model:
            self._vectors.update(zip(texts, halfvec.unit(np.asarray(found.vectors)).astype(np.float32), strict=True))
