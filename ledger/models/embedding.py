"""Embedders: the local model, any OpenAI-compatible endpoint, or the user's own."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pydantic import SecretStr

from ledger.errors import InvalidInput, Unavailable
from ledger.models import parts
from ledger.models.batches import Batches
from ledger.models.learning import EmbedderLimits
from ledger.models.remote_embedder import EndpointEmbedder
from ledger.progress import Notices
from ledger.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

MAX_DIMENSIONS = 16_000  # pgvector's limit
SURELY_SHORT = 128  # characters, which spares most facts and names a count of their tokens


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def dimensions(self) -> int | None: ...

    def embed(self, texts: list[str], /) -> Any:
        """One sequence of numbers for each text."""


class LocalEmbedder:
    """Runs on this machine, without torch. The model is downloaded on first use."""

    name = "Xenova/all-MiniLM-L6-v2"
    dimensions = 384

    def __init__(self, cache: Path) -> None:
        self._cache = cache.expanduser() / "models"

    def embed(self, texts: list[str]) -> Any:
        # The quantised model scales its activations over a whole batch. One text at a time, a vector depends on its
        # text alone, so a rebuild gives the same ones.
        model = self._model
        tokenizer = model.model.tokenizer  # type: ignore[attr-defined]

        def fits(text: str) -> bool:
            # The tokeniser cuts at the model's limit, so a text that fills it may have been longer.
            return bool(len(tokenizer.encode(text).ids) < tokenizer.truncation["max_length"])

        def embed_one(text: str) -> Any:
            own = [text] if len(text) < SURELY_SHORT else parts.split(text, fits)
            return parts.averaged(own, list(model.embed(own, batch_size=1)))

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(embed_one, texts))

    @cached_property
    def _model(self) -> "TextEmbedding":
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if not any(model["model"] == self.name for model in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                model=self.name,
                pooling=PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=self.name),
                dim=self.dimensions,
                model_file="onnx/model_quantized.onnx",
            )
        if not self._cache.exists():
            Notices().announce(f"Downloading the embedding model {self.name} (23 MB, once) to {self._cache}")
        try:
            return TextEmbedding(self.name, cache_dir=str(self._cache), threads=1)
        except (OSError, ValueError) as error:
            raise Unavailable(
                f"The model {self.name} could not be loaded from huggingface.co ({error}). "
                "Try again, or set LEDGER_EMBEDDING_URL."
            ) from error


def from_settings(settings: Settings) -> Embedder:
    named = _endpoint("EMBEDDING", settings.embedding_url, settings.embedding_model, settings.embedding_api_key)
    return named or LocalEmbedder(settings.cache)


def fallbacks(settings: Settings, given: Embedder | None) -> list[Embedder]:
    """What can embed a query for older vectors, while a new model catches up. None is loaded until it is needed."""
    named = _endpoint(
        "PREVIOUS_EMBEDDING",
        settings.previous_embedding_url,
        settings.previous_embedding_model,
        settings.previous_embedding_api_key,
    )
    return [each for each in (given, named, LocalEmbedder(settings.cache)) if each is not None]


def _endpoint(setting: str, url: str | None, model: str | None, key: SecretStr | None) -> Embedder | None:
    if (url is None) != (model is None):
        raise InvalidInput(f"Set both LEDGER_{setting}_URL and LEDGER_{setting}_MODEL, or neither.")
    return EndpointEmbedder(url, model, key) if url and model else None


def model_name(embedder: Embedder) -> str:
    """What vectors are filed under, so that two models' are never compared."""
    return f"{embedder.name} ({embedder.dimensions})" if embedder.dimensions else embedder.name


def embed(embedder: Embedder, texts: Sequence[str]) -> "NDArray[np.float32]":
    """The embedder's answer as a matrix, checked."""
    return _checked(embedder, list(embedder.embed(list(texts))), len(texts))


class Obtained(NamedTuple):
    """The vectors that could be had, by their texts, and why the others could not."""

    vectors: dict[str, Any]
    error: Exception | None

    def matrix(self, texts: Sequence[str]) -> "NDArray[np.float32] | None":
        import numpy as np

        return np.stack([self.vectors[each] for each in texts]) if texts else None


def embed_most(embedder: Embedder, texts: Sequence[str]) -> Obtained:
    """For a worker, which stores the vectors before it raises the error. So none is lost, or paid for twice."""
    vectors: dict[str, Any] = {}
    error: Exception | None
    try:
        if isinstance(embedder, EndpointEmbedder):
            error = embedder.embed_into(vectors, texts)
        else:
            batches = Batches(partial(embed, embedder), EmbedderLimits())
            vectors = batches.vectors
            batches.send(texts)
            error = next(iter(batches.refused.values()), None)
    except Exception as failure:
        error = failure
    if vectors:
        _checked(embedder, list(vectors.values()), len(vectors))
    return Obtained(vectors, error)


def _checked(embedder: Embedder, answer: list[Any], count: int) -> "NDArray[np.float32]":
    import numpy as np

    try:
        vectors = np.asarray(answer, dtype=np.float32)
    except (TypeError, ValueError):
        raise InvalidInput(f"The embedder {embedder.name} did not return rows of numbers of one length.") from None
    width = embedder.dimensions or vectors.shape[-1]
    if vectors.shape != (count, width) or not 0 < width <= MAX_DIMENSIONS:
        raise InvalidInput(
            f"The embedder {embedder.name} returned the shape {vectors.shape} for {count} texts. It must return "
            f"one vector for each, of {embedder.dimensions or f'1 to {MAX_DIMENSIONS}'} dimensions."
        )
    if not np.isfinite(vectors).all():
        raise InvalidInput(f"The embedder {embedder.name} returned numbers that are not finite.")
    return vectors
