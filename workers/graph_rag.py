"""Responds to a question with an answer that cites."""

from ledger.asking import asking
from ledger.asking.answers import Answer
from ledger.asking.asking import Question
from ledger.communities import reading as community_reading
from ledger.flows import Context, ModelSettings
from ledger.flows.processors import SharedModelProcessor
from ledger.reading import View
from ledger.results import SearchResults
from ledger.search import hybrid
from ledger.search.vectors import Embedded


def search(context: Context, text: str, limit: int, view: View) -> SearchResults:
    """With the query's vector from the shared processor, so that this process needs no embedder."""
    return hybrid.search(
        context.session, lambda _, query: Embedded(**context.call("embeddings", {"query": query})), text, limit, view
    )


class GraphRag(SharedModelProcessor):
    Settings = ModelSettings
    takes = Question
    needs = ("embeddings",)

    def respond(self, request: Question, context: Context) -> Answer:
        session, view = context.session, request.view
        if request.mode == "local":
            found = search(context, request.question, request.limit, view)
            return asking.local(session, context.chat, request.question, found, (view, request.limit))
        summaries = community_reading.summaries(session, request.level, request.question, None)
        return asking.overall(session, context.chat, request.question, summaries, request.limit, request.level)
