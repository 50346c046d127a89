"""Processors: the workers that a template can name, and what they know of the instance that they serve."""

import time
import traceback
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic_core import to_json, to_jsonable_python

from ledger.db.session import Session
from ledger.errors import Busy, InvalidInput, LedgerError, NotFound, NotNow, Refused, describe
from ledger.flows import calls, messages, models
from ledger.flows.instances import Instance
from ledger.flows.messages import Stored
from ledger.flows.models import ModelSettings
from ledger.flows.secrets import scrubbed
from ledger.jobs import workers
from ledger.jobs.routes import Route
from ledger.jobs.workers import Job, Surroundings, Turn, Worker
from ledger.models.chat import Chat
from ledger.records.fields import Record
from ledger.repository import Repository

# A call made for another ends a little sooner, so that its own error is the one that the caller gets.
SHARE_OF_TIME_LEFT = 0.8


@dataclass(frozen=True)
class Context:
    """One processor's view of one instance. It has a `deadline` while it responds to a call."""

    processor: str
    instance: Instance
    session: Session
    surroundings: Surroundings
    deadline: float | None = None

    @classmethod
    def of(cls, processor: str, surroundings: Surroundings, turn: Turn) -> "Context":
        instance = Instance.find(surroundings.database, turn.flow_id, turn.tenant)
        return cls(processor, instance, Session(surroundings.database, instance.caller), surroundings)

    @cached_property
    def settings(self) -> Any:
        """The processor's own `Settings`, as this instance gives them."""
        return processor_class(self.processor).Settings.of(self.instance.steps[self.processor].settings)

    @cached_property
    def repo(self) -> Repository:
        """For reading, within the instance's tenant and scopes."""
        around = self.surroundings
        return Repository(self.session, around.embedder, around.settings, around.fallbacks)

    @property
    def route(self) -> Route:
        """To the readers of its output."""
        return self.instance.route(self.instance.steps[self.processor].writes)

    @cached_property
    def chat(self) -> Chat:
        chosen = model_settings(self.instance, self.processor)
        return models.chat(chosen, self.surroundings.chat).until(self.deadline)

    def call(self, processor: str, request: Record | Mapping[str, Any]) -> Any:
        """Calls a shared processor of the instance, and returns its response as JSON values."""
        if not (processor in self.instance.steps and self.instance.steps[processor].is_shared):
            raise NotFound(f"The instance {self.instance.flow_id} has no shared processor {processor}.")
        request = processor_class(processor).takes.of(request)
        # Through the queue, a process that is stopping would wait for a call that only it could have served.
        if self.surroundings.workers is None or processor in self.surroundings.workers:
            return to_jsonable_python(self.serve(processor, request))
        left = calls.SECONDS if self.deadline is None else (self.deadline - time.monotonic()) * SHARE_OF_TIME_LEFT
        return calls.call(self.session, self.instance, processor, request, max(left, 0), None)

    def serve(self, processor: str, request: Record) -> Any:
        """Has a shared processor respond here and now."""
        around = self.surroundings
        worker = (around.workers or {}).get(processor) or processor_class(processor)(processor, around)
        assert isinstance(worker, SharedProcessor)
        return worker.respond(request, replace(self, processor=processor))

    def describe(self, error: Exception) -> str:
        settings = (each for step in self.instance.steps.values() for each in step.settings.values())
        text = scrubbed(describe(error), settings)
        if isinstance(error, LedgerError):
            return text
        # Where, without a traceback's locals and causes, which may hold secrets.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{text} ({Path(frame.filename).name}, line {frame.lineno})"


class BaseProcessor(Worker):
    """What the processors of both sections have in common."""

    Settings: ClassVar[type[Record]] = Record
    takes: ClassVar[type[Record]]
    # The shared processors that it calls, which a template must therefore have.
    needs: ClassVar[tuple[str, ...]] = ()
    batch_size = 1
    lane = ""
    spare = 1
    waits_for: tuple[str, ...] = ()

    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self.lane = self.lane or name

    @classmethod
    def accepts(cls, kind: type[Record]) -> bool:
        return kind is cls.takes

    def run(self, job: Job) -> None:
        context = Context.of(self.name, self.surroundings, job.turn)
        try:
            self.handle(job, context)
        except (Busy, NotNow):
            raise
        except Exception as error:
            kind = Refused if isinstance(error, Refused | InvalidInput) else LedgerError
            raise kind(context.describe(error)) from None

    @abstractmethod
    def handle(self, job: Job, context: Context) -> None: ...


class Processor(BaseProcessor):
    """One of the `flow` section. Set `takes`, `gives` and `Settings`, and write `process`.

    One that writes to the ledger in its job's transaction has its own `handle` instead.
    """

    gives: ClassVar[type[Record] | None] = None

    def process(self, message: Any, context: Context) -> Iterable[Record] | Record | None:
        """The messages for its output. It may run again after a crash, but what it gives is sent only once."""
        raise Refused(f"{type(self).__name__} has no process method.")

    def handle(self, job: Job, context: Context) -> None:
        with job.session.transaction() as transaction:
            given = messages.read(transaction, job.queue, job.records)
        results = [self._results(self.takes.of(each.body), context) for each in given]
        with job.finishing() as transaction:
            for cause, own in zip(given, results, strict=True):
                messages.send(transaction, context.route, (each for each in own if not isinstance(each, Stored)), cause)
                if any(isinstance(each, Stored) for each in own):
                    transaction.run(
                        "select ledger_data.pass_on(%s::jsonb, %s::bigint[])", context.route.as_json(), [cause.number]
                    )

    def _results(self, message: Record, context: Context) -> list[Record]:
        given = self.process(message, context)
        results = [given] if isinstance(given, Record) else list(given or ())
        for each in results:
            if type(each) is not self.gives:
                raise Refused(f"{self.name} gave a {type(each).__name__}, which is not what its `gives` says.")
            if isinstance(each, Stored) and each != message:
                raise Refused(f"{self.name} changed a {type(each).__name__}. It may only pass on the one it was given.")
        return results


class SharedProcessor(BaseProcessor):
    """One of the `class` section. Set `takes` and `Settings`, and write `respond`."""

    @abstractmethod
    def respond(self, request: Any, context: Context) -> object:
        """The response: JSON values, a dataclass or a pydantic model. An error goes to the caller."""

    def handle(self, job: Job, context: Context) -> None:
        [job_no] = job.record_nos
        with job.session.transaction() as transaction:
            call = transaction.run("select * from ledger_data.read_call(%s)", job_no).first()
        response = None
        if call:
            context = replace(context, deadline=time.monotonic() + call.seconds_left)
            try:
                response = to_json(
                    {"result": self.respond(self.takes.of(call.request), context)}, inf_nan_mode="strings"
                ).decode()
            except Exception as error:
                response = to_json(calls.failure(error, context.describe(error))).decode()
        with job.finishing() as transaction:
            transaction.run("select ledger_data.answer_call(%s, %s::json)", job_no, response)


class SharedModelProcessor(SharedProcessor):
    def __init__(self, name: str, surroundings: Surroundings) -> None:
        super().__init__(name, surroundings)
        self.concurrency = surroundings.settings.model_concurrency


def processor_class(name: str) -> type[BaseProcessor]:
    found = workers.worker_class(name)
    assert issubclass(found, BaseProcessor)
    return found


def model_settings(instance: Instance, processor: str) -> ModelSettings:
    def settings(name: str) -> dict[str, Any]:
        has_model = name in instance.steps and issubclass(processor_class(name).Settings, ModelSettings)
        return instance.steps[name].settings if has_model else {}

    return models.combined(settings("text-completion"), settings(processor))


def model_obstacle(processor: str, surroundings: Surroundings, turn: Turn) -> str | None:
    if not turn.is_in_flow:
        return surroundings.chat.obstacle()
    try:
        instance = Instance.find(surroundings.database, turn.flow_id, turn.tenant)
    except NotFound:
        return "its tenant has just been erased."
    if processor not in instance.steps:
        return f"the instance no longer has {processor}, whose model it needs."
    return models.obstacle(model_settings(instance, processor), surroundings.chat)
