"""Responds to a question by letting the instance's model run safe intents, and then answer from their rows."""

from pydantic import Field

from ledger.answers import agent
from ledger.entities import finding
from ledger.flows import Context, ModelSettings
from ledger.flows.processors import SharedModelProcessor
from ledger.plans.lookups import Finders
from ledger.records.fields import Record, Words
from ledger.search import hybrid

from .graph_rag import embedder_of


class AgentSettings(ModelSettings):
    max_steps: int = Field(default=5, ge=1, le=20)


class AgentRequest(Record):
    question: Words


class Agent(SharedModelProcessor):
    Settings = AgentSettings
    takes = AgentRequest
    needs = ("embeddings",)

    def respond(self, request: AgentRequest, context: Context) -> object:
        finders = Finders(
            search=lambda session, query, most, view: hybrid.search(session, embedder_of(context), query, most, view),
            # By spelling alone, since this process may have no embedder.
            find=lambda session, name, most, kind: finding.find(session, None, name, most, kind),
        )
        answer, steps = agent.answer(
            context.session, context.chat, finders, request.question, context.settings.max_steps
        )
        return {**vars(answer), "steps": steps}
