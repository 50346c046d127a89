"""Which language model an instance's processors use."""

from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, SecretStr

from ledger.errors import InvalidInput
from ledger.flows.secrets import Secret
from ledger.models.chat import Chat
from ledger.records.fields import Id, Record


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    has_other_query = any(name != "api-version" for name, _ in parse_qsl(parts.query, keep_blank_values=True))
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or has_other_query:
        raise ValueError("it must look like https://host/v1, with no key in it: that goes in api_key")
    return url


class ModelSettings(Record):
    """What is left out comes from the instance's `text-completion`, and then from the worker's own settings."""

    model: Id | None = None
    url: Annotated[str, AfterValidator(_endpoint)] | None = None
    api_key: Secret | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None


def combined(shared: Mapping[str, Any], own: Mapping[str, Any]) -> ModelSettings:
    # A key is for one endpoint.
    moved = {"api_key": None} if own.get("url", shared.get("url")) != shared.get("url") else {}
    given = {name: each for name, each in {**shared, **moved, **own}.items() if name in ModelSettings.model_fields}
    if "url" in given and "model" not in given:
        raise InvalidInput("an endpoint of its own needs a model too", "model")
    return ModelSettings.of(given)


def chat(chosen: ModelSettings, ours: Chat) -> Chat:
    key = SecretStr(chosen.api_key.reveal()) if chosen.api_key else None
    options = chosen.model_dump(include={"temperature", "max_tokens"}, exclude_none=True)
    return ours.using(chosen.model, chosen.url, key, options)


def obstacle(chosen: ModelSettings, ours: Chat) -> str | None:
    """Why this process cannot call the model. Another may be able to."""
    if chosen.api_key and not chosen.api_key.is_set:
        return f"the variable {chosen.api_key.variable} is not set in this worker's environment."
    return chat(chosen, ours).obstacle()
