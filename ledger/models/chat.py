"""Asking a language model for JSON: cached, counted, and within a budget."""

import copy
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import SecretStr

from ledger.db.session import Session
from ledger.errors import InvalidInput, NotNow, Postponed, TimedOut, Unavailable, UnusableReply
from ledger.models import endpoint
from ledger.models.budget import Budget
from ledger.settings import Settings

T = TypeVar("T")
ChatMessage = dict[str, str]

NO_MODEL = "no model is configured. Set LEDGER_MODEL_URL and LEDGER_MODEL, then run `ledger work`."
# After this many failed calls in a row the endpoint gets a rest, so that an outage does not fail every job.
FAILURES_IN_A_ROW = 12
SECONDS_OF_REST = 60
COMPLETION_TOKENS = 2048
REASONING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.DOTALL)
JSON_START = re.compile(r"^[ \t]*[\[{]|```(?:json)?\s*[\[{]|:[ \t]*[\[{]", re.MULTILINE)


@dataclass(frozen=True)
class Request:
    """The ids name all whose text is in the messages, so that erasing one erases the cached reply.

    A `slot` holds one cached reply: a new one drops the one before.
    """

    purpose: str
    messages: Sequence[ChatMessage]
    schema: dict[str, Any] | None
    max_tokens: int
    document_ids: Sequence[str] = ()
    entity_ids: Sequence[str] = ()
    slot: str | None = None
    is_cached: bool = True  # false where the ids do not name all that is in the messages


class Reply(NamedTuple):
    text: str
    fault: str | None
    prompt_tokens: int
    completion_tokens: int


def object_schema(**properties: object) -> dict[str, Any]:
    """In the form that strict structured output demands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def estimate_tokens(*texts: str) -> int:
    """Tokenisers differ. Three bytes a token errs high for English, and is about right for most other scripts."""
    return sum(len(text.encode()) // 3 + 8 for text in texts)


def read_json(text: str) -> object:
    """The JSON of a reply, which may follow reasoning or a preamble, or stand in a code fence."""
    text = REASONING.sub("", text)
    for start in JSON_START.finditer(text):
        try:
            return json.JSONDecoder(strict=False).raw_decode(text, start.end() - 1)[0]
        except (ValueError, RecursionError):
            # Going on into broken JSON would take one of its parts for the whole.
            if text[start.end() :].lstrip().startswith(('"', "{", "[")):
                raise UnusableReply("The model's reply is broken or cut-off JSON.") from None
    raise UnusableReply(f"The model's reply holds no JSON: {text.strip()[:100]!r}")


@dataclass
class Health:
    """Of one model. A request too large for what is left of the budget must not stop the others."""

    failures: int = 0
    rest_until: float = 0.0
    over_budget: str | None = None


class Chat:
    """One run's use of the configured model. Threads share it."""

    def __init__(self, settings: Settings, budget: int | None = None) -> None:
        if (settings.model_url is None) != (settings.model is None):
            raise InvalidInput("Set both LEDGER_MODEL_URL and LEDGER_MODEL, or neither.")
        self._budget = Budget(settings.model_budget if budget is None else budget)
        self.usage: Counter[str] = self._budget.usage
        self._others: dict[object, Self] = {}
        self._deadline: float | None = None
        # Set where it is not the process's own, since two endpoints may have different models of one name.
        self.endpoint: str | None = None
        self._use(settings)

    def _use(self, settings: Settings) -> None:
        self.model = settings.model if settings.model_url else None
        self.options = settings.model_options
        self.concurrency = settings.model_concurrency
        self._settings = settings
        self._health = Health()

    def using(self, model: str | None, url: str | None, key: SecretStr | None, options: Mapping[str, Any]) -> Self:
        """Another model, within the same budget. Our own key and options never go to another endpoint."""
        if not (model or url or key or options):
            return self
        name = (model, url, key, json.dumps(options))
        if name not in self._others:
            ours = self._settings
            if url not in (None, ours.model_url):
                ours = ours.model_copy(update={"model_url": url, "model_api_key": None, "model_options": {}})
            changes = {
                "model": model or ours.model,
                "model_api_key": key or ours.model_api_key,
                "model_options": {**ours.model_options, **options},
            }
            other = copy.copy(self)
            other._use(ours.model_copy(update=changes))
            other.endpoint = url if url != self._settings.model_url else None
            self._others[name] = other
        return self._others[name]

    def counting(self) -> Self:
        """The same model and budget, with a `usage` of its own."""
        other = copy.copy(self)
        other.usage = Counter()
        return other

    def until(self, deadline: float | None) -> Self:
        """The same, but its calls are given up at that monotonic time."""
        other = copy.copy(self)
        other._deadline = deadline
        return other

    def obstacle(self) -> str | None:
        """Why no call can be made now, to follow the word "since"."""
        if self.model is None:
            return NO_MODEL
        is_resting = time.monotonic() < self._health.rest_until
        return self._health.over_budget or ("the model endpoint keeps failing." if is_resting else None)

    def ask(self, session: Session | None, request: Request, parse: Callable[[object], T]) -> T:
        """`parse` takes the reply's JSON, or raises UnusableReply. Only a session has a cache."""
        body = self._body(request)
        key = json.dumps([body, list(request.document_ids), request.slot, self.endpoint], sort_keys=True)
        digest = hashlib.sha256(key.encode()).hexdigest()
        if session and request.is_cached:
            with session.transaction() as transaction:
                cached = transaction.value("select ledger_data.cached_reply(%s)", digest)
            if cached is not None:
                self._count({"cached replies": 1})
                return parse(json.loads(cached))

        reply = self._call(request, body)
        try:
            if reply.fault:
                raise UnusableReply(reply.fault)
            value = read_json(reply.text)
            result = parse(value)
        except UnusableReply as error:
            self._record(session, request, digest, reply, None)
            # It quotes the reply, and a gateway may put its complaint about the key there.
            raise UnusableReply(self._without_key(error)) from None
        # As escapes, a NUL or half a surrogate pair can be stored.
        self._record(session, request, digest, reply, json.dumps(value) if request.is_cached else None)
        return result

    def complete(self, session: Session, messages: Sequence[ChatMessage]) -> str:
        """The reply as plain text. Only its cost is recorded."""
        request = Request("complete", messages, None, COMPLETION_TOKENS, is_cached=False)
        reply = self._call(request, self._body(request))
        self._record(session, request, "", reply, None)
        if reply.fault:
            raise UnusableReply(self._without_key(reply.fault))
        return reply.text

    def _record(self, session: Session | None, request: Request, digest: str, reply: Reply, usable: str | None) -> None:
        if session is None:
            return
        with session.transaction() as transaction:
            is_wanted = transaction.value(
                "select ledger_data.record_model_call(%s, %s, %s, %s::text[], %s::text[], %s, %s, %s, %s)",
                *(
                    digest if request.is_cached else "",
                    request.purpose,
                    self.model,
                    list(request.document_ids),
                    list(request.entity_ids),
                ),
                *(usable, reply.prompt_tokens, reply.completion_tokens, request.slot),
            )
        if not is_wanted:
            raise NotNow("A document was erased during the call, so its text must not be sent again.")

    def _body(self, request: Request) -> dict[str, Any]:
        form = {"name": request.purpose, "strict": True, "schema": request.schema}
        body = {
            "temperature": 0,
            "max_tokens": request.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": form} if request.schema else None,
            **self.options,
            "model": self.model,
            "messages": request.messages,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _call(self, request: Request, body: dict[str, Any]) -> Reply:
        prompt_tokens = estimate_tokens(json.dumps(request.schema), *(each["content"] for each in request.messages))
        most = body.get("max_completion_tokens") or body.get("max_tokens") or request.max_tokens
        try:
            with self._budget.reserving(prompt_tokens + most):
                reply = self._post(body, prompt_tokens)
                self._count(
                    {"calls": 1, "prompt tokens": reply.prompt_tokens, "completion tokens": reply.completion_tokens}
                )
        except Postponed as error:
            self._health.over_budget = str(error)
            raise
        return reply

    def _post(self, body: dict[str, Any], estimated_prompt_tokens: int) -> Reply:
        import openai

        rest = {name: value for name, value in body.items() if name not in ("model", "messages")}
        settings = self._settings
        if settings.model_url is None:
            raise InvalidInput(f"This needs a language model, but {NO_MODEL}")
        client = endpoint.client(settings.model_url, settings.model_api_key, settings.model_timeout, retries=2)
        if self._deadline is not None:
            client = client.with_options(timeout=max(self._deadline - time.monotonic(), 0.001), max_retries=0)
        try:
            answer = client.chat.completions.create(model=body["model"], messages=body["messages"], extra_body=rest)
        except openai.OpenAIError as error:
            if self._deadline is not None and isinstance(error, openai.APITimeoutError):
                raise TimedOut("The model did not answer within the call's time-out.") from None
            self._health.failures += 1
            if self._health.failures % FAILURES_IN_A_ROW == 0:
                self._health.rest_until = time.monotonic() + SECONDS_OF_REST
            said = self._without_key(error)
            if isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
                raise UnusableReply(f"The model endpoint refused the request. {said}") from None
            raise Unavailable(f"The model endpoint failed. {said}") from None
        self._health.failures = 0
        try:
            choice = answer.choices[0]
            text, refusal = choice.message.content or "", choice.message.refusal
        except (AttributeError, IndexError, TypeError):
            raise Unavailable("The model endpoint's reply is not a chat completion. Check LEDGER_MODEL_URL.") from None
        fault = None
        if refusal or choice.finish_reason == "content_filter":
            fault = f"The model refused: {str(refusal or 'a content filter stopped it')[:200]}"
        elif choice.finish_reason == "length":
            fault = "The model's reply was cut off. Use smaller chunks, or raise max_tokens in LEDGER_MODEL_OPTIONS."
        usage = answer.usage
        return Reply(
            text,
            fault,
            (usage and usage.prompt_tokens) or estimated_prompt_tokens,
            (usage and usage.completion_tokens) or estimate_tokens(text),
        )

    def _without_key(self, said: object) -> str:
        return endpoint.without_key(said, self._settings.model_api_key)

    def _count(self, amounts: dict[str, int]) -> None:
        self._budget.count(amounts, self.usage)
