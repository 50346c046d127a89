"""Asking a language model for JSON: cached, counted, and within a budget."""

import hashlib
import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ledger.errors import InvalidInput, NotNow, Unavailable, UnusableReply
from ledger.session import Session
from ledger.settings import Settings

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")
Message = dict[str, str]

NO_MODEL = "no model is configured. Set LEDGER_MODEL_URL and LEDGER_MODEL, then run `ledger work`."
# After this many failed calls in a row the endpoint gets a rest, so that an outage does not fail every job.
FAILURES_IN_A_ROW = 12
SECONDS_OF_REST = 60
REASONING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.DOTALL)
JSON_START = re.compile(r"^[ \t]*[\[{]|```(?:json)?\s*[\[{]|:[ \t]*[\[{]", re.MULTILINE)


@dataclass(frozen=True)
class Request:
    """The ids name all whose text is in the messages, so that erasing one erases the cached reply.

    A `slot` holds one cached reply: a new one drops the one before.
    """

    purpose: str
    messages: Sequence[Message]
    schema: dict[str, Any]
    max_tokens: int
    document_ids: Sequence[str] = ()
    entity_ids: Sequence[str] = ()
    slot: str | None = None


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


class Chat:
    """One run's use of the configured model. Threads share it."""

    def __init__(self, settings: Settings, budget: int | None = None) -> None:
        if (settings.model_url is None) != (settings.model is None):
            raise InvalidInput("Set both LEDGER_MODEL_URL and LEDGER_MODEL, or neither.")
        self.model = settings.model
        self.options = settings.model_options
        self.usage: Counter[str] = Counter()
        self._settings = settings
        self._budget = settings.model_budget if budget is None else budget
        self._reserved = 0
        self._is_spent = False
        self._failures = 0
        self._rest_until = 0.0
        self._changed = threading.Condition()

    def obstacle(self) -> str | None:
        """Why no call can be made now, to follow the word "since"."""
        if self.model is None:
            return NO_MODEL
        if self._is_spent:
            return f"the budget of {self._budget:,} tokens does not cover another call. Run `ledger work` to go on."
        if time.monotonic() < self._rest_until:
            return "the model endpoint keeps failing."
        return None

    def ask(self, session: Session | None, request: Request, parse: Callable[[object], T]) -> T:
        """`parse` takes the reply's JSON, or raises UnusableReply. Only a session has a cache."""
        body = self._body(request)
        key = json.dumps([body, list(request.document_ids), request.slot], sort_keys=True)
        digest = hashlib.sha256(key.encode()).hexdigest()
        if session:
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
        except UnusableReply:
            self._record(session, request, digest, reply, None)
            raise
        # As escapes, a NUL or half a surrogate pair can be stored.
        self._record(session, request, digest, reply, json.dumps(value))
        return result

    def _record(self, session: Session | None, request: Request, digest: str, reply: Reply, usable: str | None) -> None:
        if session is None:
            return
        with session.transaction() as transaction:
            is_wanted = transaction.value(
                "select ledger_data.record_model_call(%s, %s, %s, %s::text[], %s::text[], %s, %s, %s, %s)",
                *(digest, request.purpose, self.model, list(request.document_ids), list(request.entity_ids)),
                *(usable, reply.prompt_tokens, reply.completion_tokens, request.slot),
            )
        if not is_wanted:
            raise NotNow("A document was erased during the call, so its text must not be sent again.")

    def _body(self, request: Request) -> dict[str, Any]:
        form = {"name": request.purpose, "strict": True, "schema": request.schema}
        body = {
            "temperature": 0,
            "max_tokens": request.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": form},
            **self.options,
            "model": self.model,
            "messages": request.messages,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _call(self, request: Request, body: dict[str, Any]) -> Reply:
        prompt_tokens = estimate_tokens(json.dumps(request.schema), *(each["content"] for each in request.messages))
        most = body.get("max_completion_tokens") or body.get("max_tokens") or request.max_tokens
        with self._reserving(prompt_tokens + most):
            reply = self._post(body, prompt_tokens)
            self._count(
                {"calls": 1, "prompt tokens": reply.prompt_tokens, "completion tokens": reply.completion_tokens}
            )
        return reply

    def _post(self, body: dict[str, Any], estimated_prompt_tokens: int) -> Reply:
        import openai

        rest = {name: value for name, value in body.items() if name not in ("model", "messages")}
        try:
            answer = self._client.chat.completions.create(
                model=body["model"], messages=body["messages"], extra_body=rest
            )
        except openai.OpenAIError as error:
            with self._changed:
                self._failures += 1
                if self._failures % FAILURES_IN_A_ROW == 0:
                    self._rest_until = time.monotonic() + SECONDS_OF_REST
            if isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
                raise UnusableReply(f"The model endpoint refused the request. {error}") from error
            raise Unavailable(f"The model endpoint failed. {error}") from error
        self._failures = 0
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

    @contextmanager
    def _reserving(self, tokens: int) -> Iterator[None]:
        """Sets aside the most that a call can cost, so that calls side by side cannot overrun the budget."""
        with self._changed:
            while self._budget is not None and self._spent() + self._reserved + tokens > self._budget:
                if not self._reserved:
                    self._is_spent = True
                    raise NotNow(f"The budget of {self._budget:,} tokens does not cover another call.")
                self._changed.wait()
            self._reserved += tokens
        try:
            yield
        finally:
            with self._changed:
                self._reserved -= tokens
                self._changed.notify_all()

    def _spent(self) -> int:
        return self.usage["prompt tokens"] + self.usage["completion tokens"]

    def _count(self, amounts: dict[str, int]) -> None:
        with self._changed:
            self.usage.update(amounts)

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        if self._settings.model_url is None:
            raise InvalidInput(f"This needs a language model, but {NO_MODEL}")
        key = self._settings.model_api_key
        # Always pass a key: left out, OPENAI_API_KEY would be sent to whichever server this is.
        return OpenAI(
            base_url=self._settings.model_url,
            api_key=key.get_secret_value() if key else "none",
            timeout=self._settings.model_timeout,
            max_retries=2,
        )
