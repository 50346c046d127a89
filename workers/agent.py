"""Responds to a question by letting the instance's model run safe intents, and then answer from their rows."""

from pydantic import Field

from ledger.answers import agent
from ledger.facts.reading import View
from ledger.flows import Context, ModelSettings
from ledger.flows.processors import SharedModelProcessor
from ledger.records.fields import Record, Words
from ledger.search import hybrid

from .graph_rag import embedder_of

ENTITIES_OFFERED = 10


class AgentSettings(ModelSettings):
    max_steps: int = Field(default=5, ge=1, le=20)


class AgentRequest(Record):
    question: Words


class Agent(SharedModelProcessor):
    Settings = AgentSettings
    takes = AgentRequest
    needs = ("embeddings",)

    def respond(self, request: AgentRequest, context: Context) -> object:
        present = View.checked(None, None, 0)
        found = hybrid.search(context.session, embedder_of(context), request.question, ENTITIES_OFFERED, present)
        answer, steps = agent.answer(context.session, context.chat, request.question, found, context.settings.max_steps)
        return {**vars(answer), "steps": steps}
