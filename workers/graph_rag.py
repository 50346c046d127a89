"""Responds to a question with an answer that cites."""

from ledger.answers import asking
from ledger.answers.asking import Question
from ledger.answers.results import Answer
from ledger.flows import Context, ModelSettings
from ledger.flows.processors import SharedModelProcessor
from ledger.search import hybrid
from ledger.search.vectors import Embedded


def embedder_of(context: Context) -> hybrid.EmbedQuery:
    """It asks the shared processor for a query's vector, so that this process needs no embedder."""
    return lambda _, texts: Embedded(**context.call("embeddings", {"queries": list(texts)}))


class GraphRag(SharedModelProcessor):
    Settings = ModelSettings
    takes = Question
    needs = ("embeddings",)

    def respond(self, request: Question, context: Context) -> Answer:
        return asking.answer(context.session, context.chat, embedder_of(context), request)
