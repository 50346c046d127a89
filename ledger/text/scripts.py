"""The scripts that put no spaces between words."""

import re
from typing import Any, cast

# One character of Thai, Lao, Burmese, Khmer, Chinese or Japanese. Stored chunks, terms and name keys depend on this.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, method := getattr(re.compile(*self._source), name))
        return method


def compile_on_use(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a pattern with UNSPACED, each mention of which takes a millisecond to compile: too long for an import."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
