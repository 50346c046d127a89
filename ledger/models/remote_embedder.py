"""An embedder behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

from pydantic import SecretStr

from ledger.db.halfvec import unit
from ledger.errors import Unavailable
from ledger.models import budget, learning, parts
from ledger.models.batches import Batches
from ledger.models.endpoint import Endpoint, Rejection

SECONDS_OF_A_CALL = 50
# The lengths that are tried. Each stays a quarter short of a usual limit, since our count of tokens is a guess.
TRIED_LENGTHS = (192, 384, 768, 1536, 3072, 6144)
# Words of one token each.
FILLER = "that time they went back home with some more good work from each year"
ENDINGS = ("fish boat lake rain", "bank loan debt cash")
# Unit vectors that are closer than this differ only by rounding.
LEAST_DISTANCE = 0.005
# A text of fewer tokens is not refused for its length, or not unless the server says so.
SHORT = 16
LONG = 192


class EndpointEmbedder:
    dimensions = None  # whatever the endpoint returns

    def __init__(self, url: str, model: str, api_key: SecretStr | None) -> None:
        self.name = model
        self._endpoint = Endpoint("embedding", url, api_key)
        self._limits = learning.EmbedderLimits()

    def embed(self, texts: list[str]) -> list[Any]:
        vectors: dict[str, Any] = {}
        if refusal := self.embed_into(vectors, texts):
            raise refusal
        return [vectors[each] for each in texts]

    def embed_into(self, vectors: dict[str, Any], texts: Sequence[str]) -> Unavailable | None:
        """Returns why it left a text out, if it did. What was done before an error is in `vectors` too."""
        batches = Batches(self._post, self._limits)
        cut: dict[str, list[str]] = {}
        try:
            self._find_limit(max(map(parts.most_tokens, texts), default=0))
            cut = {
                text: parts.split(text, lambda part: parts.most_tokens(part) <= self._limits.reads) for text in texts
            }
            while waiting := [
                part for own in cut.values() for part in own if not (part in batches.vectors or part in batches.refused)
            ]:
                batches.send(waiting)
                cut = {text: _shortened(own, batches.refused) for text, own in cut.items()}
        except Rejection as error:
            raise Unavailable(str(error)) from None
        finally:
            for text, own in cut.items():
                if all(part in batches.vectors for part in own):
                    vectors[text] = parts.averaged(own, [batches.vectors[part] for part in own])
        refusals = (batches.refused[part] for own in cut.values() for part in own if part in batches.refused)
        return next((Unavailable(str(each)) for each in refusals), None)

    def _find_limit(self, tokens: int) -> None:
        """Many servers cut a long text without a word. Then two texts that differ only at the end get one vector."""
        limits = self._limits
        if not limits.may_read_more or tokens <= limits.reads:
            return
        wanted = next((each for each in TRIED_LENGTHS if each >= tokens), TRIED_LENGTHS[-1])
        reads = next((n for n in TRIED_LENGTHS[::-1] if limits.reads < n <= wanted and self._reads(n)), limits.reads)
        limits.reads, limits.may_read_more = reads, wanted == reads < TRIED_LENGTHS[-1]

    def _reads(self, tokens: int) -> bool:
        import numpy as np

        texts = [f"{_words(FILLER, tokens)} {_words(each, tokens // 6)}" for each in ENDINGS]
        batches = Batches(self._post, self._limits)
        batches.send(texts)
        if batches.refused:
            return False
        first, second = unit(np.asarray([batches.vectors[each] for each in texts]))
        return bool(np.linalg.norm(first - second) > LEAST_DISTANCE)

    def _post(self, texts: list[str]) -> Any:
        import numpy as np

        # With no encoding_format, every server sends floats. Voyage refuses to be told so.
        reply = self._endpoint.post("embeddings", {"model": self.name, "input": texts}, SECONDS_OF_A_CALL, retries=1)
        try:
            # Gemini leaves out an index of 0.
            items = sorted(reply["data"], key=lambda item: item.get("index") or 0)
            vectors = np.asarray([item["embedding"] for item in items], dtype=np.float32)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unavailable("The embedding endpoint's reply holds no embeddings. Check its URL.") from None
        budget.count_for_process({"embedding tokens": _tokens_of(reply)})
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise Rejection("embedding", f"It did not return finite numbers for each of {len(texts)} text(s).", 200)
        return vectors


def _tokens_of(reply: dict[str, Any]) -> int:
    """Not every endpoint says. Voyage gives only the total."""
    match reply.get("usage"):
        case {"total_tokens": int(tokens)} | {"prompt_tokens": int(tokens)}:
            return tokens
    return 0


def _words(words: str, count: int) -> str:
    return " ".join(islice(cycle(words.split()), count))


def _shortened(own: list[str], refused: dict[str, Exception]) -> list[str]:
    """With the halves of each part that may have been refused for its length."""

    def is_too_long(part: str) -> bool:
        return part in refused and parts.most_tokens(part) > (SHORT if learning.is_too_long(refused[part]) else LONG)

    return [each for part in own for each in (parts.halves(part) if is_too_long(part) else [part])]
