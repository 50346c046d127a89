"""Embedders: the local model, any OpenAI-compatible endpoint, or the user's own."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import SecretStr

from ledger.errors import InvalidInput, Unavailable
from ledger.models import endpoint
from ledger.progress import Notices
from ledger.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

MAX_DIMENSIONS = 16_000  # pgvector's limit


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
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return [vector for [vector] in pool.map(lambda text: list(model.embed([text])), texts)]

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


class EndpointEmbedder:
    dimensions = None  # whatever the endpoint returns

    def __init__(self, url: str, model: str, api_key: SecretStr | None) -> None:
        self.name = model
        self._url = url
        self._api_key = api_key

    def embed(self, texts: list[str]) -> Any:
        from openai import OpenAIError

        client = endpoint.client(self._url, self._api_key, timeout=50, retries=1)
        try:
            reply = client.embeddings.create(model=self.name, input=texts, encoding_format="float")
            return [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        except OpenAIError as error:
            raise Unavailable(f"The embedding endpoint failed: {endpoint.without_key(error, self._api_key)}") from None
        except (AttributeError, TypeError, ValueError):
            raise Unavailable("The embedding endpoint's reply holds no embeddings. Check its URL.") from None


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
    import numpy as np

    answer = list(embedder.embed(list(texts)))
    try:
        vectors = np.asarray(answer, dtype=np.float32)
    except (TypeError, ValueError):
        raise InvalidInput(f"The embedder {embedder.name} did not return rows of numbers of one length.") from None
    width = embedder.dimensions or vectors.shape[-1]
    if vectors.shape != (len(texts), width) or not 0 < width <= MAX_DIMENSIONS:
        raise InvalidInput(
            f"The embedder {embedder.name} returned the shape {vectors.shape} for {len(texts)} texts. It must return "
            f"one vector for each, of {embedder.dimensions or f'1 to {MAX_DIMENSIONS}'} dimensions."
        )
    if not np.isfinite(vectors).all():
        raise InvalidInput(f"The embedder {embedder.name} returned numbers that are not finite.")
    return vectors
