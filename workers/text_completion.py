"""Responds with what the instance's model makes of a prompt. Its settings choose that model for the whole instance."""

from ledger.flows import Context, ModelSettings
from ledger.flows.processors import SharedModelProcessor
from ledger.records.fields import Record, Words


class CompletionRequest(Record):
    prompt: Words
    system: Words | None = None


class TextCompletion(SharedModelProcessor):
    Settings = ModelSettings
    takes = CompletionRequest

    def respond(self, request: CompletionRequest, context: Context) -> object:
        said = {"system": request.system, "user": request.prompt}
        chat = context.chat.counting()
        text = chat.complete(context.session, [{"role": role, "content": each} for role, each in said.items() if each])
        return {"text": text, "model": chat.model, "model_usage": chat.usage}
