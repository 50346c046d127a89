"""What servers' refusals have taught this process about their limits. No provider is known by name.

It changes only what goes over the wire, so extractor versions and the keys of stored replies owe nothing to it.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from ledger.models.endpoint import Rejection

CAPS = ("max_completion_tokens", "max_tokens")
SMALLEST_CAP = 256
# Tokens for thinking, on top of the reply's own. Each is tried once the one before has proved too few.
THINKING_ROOMS = (4_096, 16_384, 32_768)
BOUNDS = {
    "minItems": "Give at least {}.",
    "maxItems": "Give at most {}.",
    "minLength": "At least {} characters.",
    "maxLength": "At most {} characters.",
    "minimum": "At least {}.",
    "maximum": "At most {}.",
}
UNSUPPORTED = re.compile(r"unsupported|not support|n't support|deprecated|not permitted|unrecognized|unknown|only")
TOO_LARGE = re.compile(r"too large|too long|at most|maximum|exceed|less than|range|greater than|limit")
CONTEXT = re.compile(r"context|max_model_len|max_new_tokens|tokens per min")
# Gemini may say no more than "invalid argument".
SCHEMA = re.compile(
    r"schema|response.format|grammar|enum|structured output|invalid.argument|(?:max|min)(?:items|length)"
)
TOO_LONG = re.compile(r"token|length|too long|too large|context")


@dataclass
class EmbedderLimits:
    """Lengths are in tokens, as `parts.most_tokens` counts them."""

    most_texts: int = 256
    reads: int = 96  # A text of this length is known to be read to its end.
    may_read_more: bool = True


@dataclass(frozen=True)
class Dialect:
    """How a request must be put to one language model."""

    cap_name: str = "max_tokens"
    most_tokens: int | None = None
    thinking_room: int = 0
    takes_temperature: bool = True
    takes_bounds: bool = True
    most_choices: int | None = None  # in all the enums of a schema
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    needs_schema_in_prompt: bool = False
    # For one request only, since it depends on the prompt: what is left of the model's context.
    tokens_left: int | None = None

    def put(self, body: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        """The body as it is sent. `options` are the fields that the user chose."""
        sent = {name: value for name, value in body.items() if name not in CAPS}
        if name := next((each for each in CAPS if each in body), None):
            cap = body[name] + (0 if name in options else self.thinking_room)
            name = self.cap_name if name == "max_tokens" else name
            sent[name] = min(cap, self.most_tokens or cap, self.tokens_left or cap)
        if not self.takes_temperature:
            sent.pop("temperature", None)
        if schema := schema_of(body):
            form = sent.pop("response_format")
            if self.format == "json_schema":
                sent["response_format"] = {**form, "json_schema": {**form["json_schema"], "schema": self._fit(schema)}}
            elif self.format:
                sent["response_format"] = {"type": self.format}
            if self.needs_schema_in_prompt:
                first, *rest = body["messages"]
                told = f"{first['content']}\n\nReply with only JSON that follows this schema:\n{json.dumps(schema)}"
                sent["messages"] = [{**first, "content": told}, *rest]
        return sent

    def after(self, rejection: Rejection, sent: Mapping[str, Any], options: Mapping[str, Any]) -> Self | None:
        """The next to try, if the rejection is of something that we can do without. Each step gives something up."""
        said, cap = rejection.said.lower(), cap_of(sent)
        if "max_tokens" in sent and "max_tokens" in said and UNSUPPORTED.search(said) and not TOO_LARGE.search(said):
            return replace(self, cap_name="max_completion_tokens")
        if "temperature" in sent and "temperature" in said:
            is_mistyped = "temperature" in options and not UNSUPPORTED.search(said)
            return None if is_mistyped else replace(self, takes_temperature=False)
        if cap and cap > SMALLEST_CAP and TOO_LARGE.search(said):
            half = max(cap // 2, SMALLEST_CAP)
            if CONTEXT.search(said):
                return replace(self, tokens_left=half)
            if re.search(r"max_?(?:completion_?|output_?)?tokens", said):
                named = (int(each) for each in re.findall(r"\b\d{3,7}\b", said))
                return replace(self, most_tokens=max((n for n in named if 2 * SMALLEST_CAP <= n < cap), default=half))
        if "response_format" in sent and "response_format" not in options and SCHEMA.search(said):
            return self._plainer(schema_of(sent), said)
        return None

    def with_more_room(self, sent: Mapping[str, Any], options: Mapping[str, Any]) -> Self | None:
        """After thinking has used up the cap. A cap that the user chose, or the server forced, stands."""
        if cap_of(sent) in (None, self.most_tokens, self.tokens_left) or any(options.get(each) for each in CAPS):
            return None
        return next((replace(self, thinking_room=each) for each in THINKING_ROOMS if each > self.thinking_room), None)

    def _plainer(self, schema: dict[str, Any] | None, said: str) -> Self | None:
        if schema is None:
            return replace(self, format=None)
        choices = sum(len(each.get("enum", ())) for each in _nodes(schema))
        has_bounds = any(name in each for each in _nodes(schema) for name in BOUNDS)
        if has_bounds and not (choices and "enum values" in said):
            return replace(self, takes_bounds=False)
        if choices:
            return replace(self, most_choices=choices // 2)
        return replace(self, format="json_object", needs_schema_in_prompt=True)

    def _fit(self, given: dict[str, Any]) -> dict[str, Any]:
        """Replies are checked against the vocabulary anyway, and the prompts list every choice."""
        schema: dict[str, Any] = json.loads(json.dumps(given))  # deepcopy would keep shared nodes shared
        if not self.takes_bounds:
            for node in _nodes(schema):
                if told := [words.format(node.pop(name)) for name, words in BOUNDS.items() if name in node]:
                    node["description"] = " ".join([node.get("description", ""), *told]).strip()
        if self.most_choices is not None:
            left = self.most_choices
            for node in sorted((each for each in _nodes(schema) if "enum" in each), key=lambda each: len(each["enum"])):
                left -= len(node["enum"])
                if left < 0:
                    del node["enum"]
        return schema


_dialects: dict[object, Dialect] = {}


def dialect_of(server: object) -> Dialect:
    return _dialects.get(server, Dialect())


def remember(server: object, before: Dialect, after: Dialect) -> None:
    """Only the changes, since another thread may have learnt something else meanwhile."""
    lasting = vars(replace(after, tokens_left=None))
    changes = {name: value for name, value in lasting.items() if value != getattr(before, name)}
    if changes:
        _dialects[server] = replace(dialect_of(server), **changes)


def is_too_long(refusal: Exception) -> bool:
    return isinstance(refusal, Rejection) and bool(TOO_LONG.search(refusal.said.lower()))


def cap_of(body: Mapping[str, Any]) -> int | None:
    return next((body[each] for each in CAPS if each in body), None)


def schema_of(body: Mapping[str, Any]) -> dict[str, Any] | None:
    schema: dict[str, Any] | None = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return schema


def _nodes(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items")]
    for each in filter(None, inner):
        yield from _nodes(each)
