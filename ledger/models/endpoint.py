"""The one way to an OpenAI-compatible server: which headers it gets, and how its errors are worded."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

if TYPE_CHECKING:
    from openai import OpenAI

# This many characters in a row from a key count as the key.
KEY_FRAGMENT = 8


@lru_cache(maxsize=256)
def client(url: str, key: SecretStr | None, timeout: float, retries: int) -> "OpenAI":
    """Its requests owe nothing to the OPENAI_* variables, which are meant for another server."""
    from openai import OpenAI

    class Client(OpenAI):
        @property
        def default_headers(self) -> dict[str, Any]:
            """No argument keeps the library from adding OPENAI_CUSTOM_HEADERS, so the whole list is our own."""
            return {
                "Accept": "application/json",
                "Authorization": f"Bearer {self.api_key}",
                "Content-Type": "application/json",
                "User-Agent": self.user_agent,
            }

    # Always pass a key: left out, it would be OPENAI_API_KEY.
    return Client(base_url=url, api_key=key.get_secret_value() if key else "none", timeout=timeout, max_retries=retries)


def without_key(said: object, key: SecretStr | None) -> str:
    """What a server said, fit to be stored and printed. It may quote the key that it refuses, cut short or escaped.

    Raise the result `from None`, or a traceback would print the original.
    """
    text, secret = str(said), key.get_secret_value() if key else ""
    if not secret:
        return text
    size = min(KEY_FRAGMENT, len(secret))
    hidden = {at + n for at in range(len(text) - size + 1) if text[at : at + size] in secret for n in range(size)}
    return "".join(
        character if at not in hidden else "" if at - 1 in hidden else "[the key]" for at, character in enumerate(text)
    )
