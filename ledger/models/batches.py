"""Sending texts to an embedder in batches, so that one which it refuses does not take the others with it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ledger.errors import NotNow, Unavailable
from ledger.models.endpoint import Rejection
from ledger.models.learning import EmbedderLimits

HARMLESS = "Hello"


class Batches:
    """Each text ends in `vectors` or in `refused`. If the embedder fails altogether, they hold what was done so far."""

    def __init__(self, embed: Callable[[list[str]], Iterable[Any]], limits: EmbedderLimits) -> None:
        self.vectors: dict[str, Any] = {}
        self.refused: dict[str, Exception] = {}
        self._embed = embed
        self._limits = limits
        self._takes_any = False

    def send(self, texts: Iterable[str]) -> None:
        left = [each for each in dict.fromkeys(texts) if each not in self.vectors and each not in self.refused]
        while left:
            size = self._limits.most_texts
            self._send_batch(left[:size])
            left = left[size:]

    def _send_batch(self, texts: Sequence[str]) -> None:
        try:
            self.vectors.update(zip(texts, self._embed(list(texts)), strict=True))
            self._takes_any = True
            return
        except (Unavailable, NotNow):
            raise
        except Exception as error:
            if len(texts) == 1:
                self.refused[texts[0]] = error
                return
            is_limit = isinstance(error, Rejection) and error.is_about_the_request
        if not self._takes_any:
            # Raises if the fault is in no text, as with a wrong key or model.
            self._embed([HARMLESS])
            self._takes_any = True
        half = (len(texts) + 1) // 2
        self.send(texts[:half])
        self.send(texts[half:])
        if is_limit and self.refused.keys().isdisjoint(texts):
            self._limits.most_texts = min(self._limits.most_texts, half)
