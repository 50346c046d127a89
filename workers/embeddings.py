"""Responds with vectors. With the workers that are its parts, it is all that needs the embedder."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ledger.errors import InvalidInput
from ledger.flows import Context, SharedProcessor
from ledger.models import embedding
from ledger.records.fields import ONE_OR_MORE, Record, Words
from ledger.search import vectors


class EmbeddingsRequest(Record):
    """A `query` is embedded with the model that the tenant's searches use, which differs while it is being changed."""

    texts: Annotated[list[Words], Field(min_length=1, max_length=256), ONE_OR_MORE] | None = None
    query: Words | None = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if (self.texts is None) == (self.query is None):
            raise InvalidInput("give exactly one of texts and query", "texts")
        return self


class Embeddings(SharedProcessor):
    takes = EmbeddingsRequest
    concurrency = 2
    parts = ("embed", "embed_names", "embed_passages")

    def respond(self, request: EmbeddingsRequest, context: Context) -> object:
        embedder = self.surroundings.embedder
        if request.query is not None:
            embedders = [embedder, *self.surroundings.fallbacks]
            return vectors.embed_query(context.session, request.query, embedders)._asdict()
        found = embedding.embed(embedder, request.texts or ())
        return {"model": embedding.model_name(embedder), "vectors": found.tolist()}
