"""What extracting some chunks would ask of the model."""

from dataclasses import dataclass

from ledger.extraction import support
from ledger.extraction.extractor import Extractor
from ledger.models.chat import estimate_tokens
from ledger.records.inputs import Document


@dataclass
class Cost:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Costs:
    def __init__(self, extractor: Extractor, gleanings: int) -> None:
        self._extractor = extractor
        self._gleanings = gleanings
        self._cost = Cost()

    def add(self, document: Document, unread: list[str]) -> None:
        """`unread` has the texts of those of its chunks that are to be extracted."""
        for text in unread:
            prompt_tokens, completion_tokens = self._extractor.estimate(text)
            # One more call checks the chunk's claims, and reads about twice its text.
            self._cost.calls += self._gleanings + 2
            self._cost.prompt_tokens += prompt_tokens + estimate_tokens(support.INSTRUCTIONS, text, text)
            self._cost.completion_tokens += completion_tokens

    def total(self) -> Cost:
        return self._cost
