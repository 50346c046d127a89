"""Reading a language model's reply, in the shapes that servers give it."""

import json
import re
from typing import Any, NamedTuple

from ledger.errors import Unavailable, UnusableReply

THINKING_START = re.compile(r"\s*(?:<(?:think|thinking|reasoning)>|\[THINK\])")
THINKING_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]")
JSON_START = re.compile(r"^[ \t]*[\[{]|```(?:json)?\s*[\[{]|:[ \t]*[\[{]", re.MULTILINE)
BARE_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
CUT_OFF = "The model's reply was cut off. Use smaller chunks, or raise max_tokens in LEDGER_MODEL_OPTIONS."
CUT_OFF_THINKING = (
    "The model's reply was cut off, since its thinking used up the tokens allowed."
    " Raise max_tokens, or lower reasoning_effort, in LEDGER_MODEL_OPTIONS."
)


class Reply(NamedTuple):
    text: str
    fault: str | None
    prompt_tokens: int
    completion_tokens: int  # with the thinking


def estimate_tokens(*texts: str) -> int:
    """Tokenisers differ. Three bytes a token errs high for English, and is about right for most other scripts."""
    return sum(len(text.encode(errors="replace")) // 3 + 8 for text in texts)


def read(answer: Any, estimated_prompt_tokens: int, cap: int, own_cap: int) -> Reply:
    """`cap` is the limit that was sent, and `own_cap` what the reply may take without its thinking."""
    try:
        choice = answer["choices"][0]
        message, usage = choice["message"], answer.get("usage") or {}
        text, thoughts = _text_and_thoughts(message)
        is_cut_off = choice.get("finish_reason") in ("length", "model_length")
        prompt_tokens = int(usage.get("prompt_tokens") or estimated_prompt_tokens)
        stated = int(usage.get("completion_tokens") or 0)
        # Some servers count thinking only in the total.
        spent = max(stated, int(usage.get("total_tokens") or 0) - prompt_tokens)
        thinking = int((usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or spent - stated)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Unavailable("The model endpoint's reply is not a chat completion. Check LEDGER_MODEL_URL.") from None
    fault = None
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        fault = f"The model refused: {str(message.get('refusal') or 'a content filter stopped it')[:200]}"
    elif is_cut_off:
        said = "".join(THINKING_END.split(text, 1)[1:]) if THINKING_START.match(text) else text
        has_thought = bool(thoughts) or said != text or not text.strip() or (thinking > 0 and stated > 0)
        said_tokens = spent - thinking if 0 < thinking < spent else estimate_tokens(said) * 3 // 4
        fault = CUT_OFF_THINKING if has_thought and said_tokens < own_cap else CUT_OFF
    return Reply(text, fault, prompt_tokens, spent or (cap if is_cut_off else estimate_tokens(text + thoughts)))


def _text_and_thoughts(message: Any) -> tuple[str, str]:
    content = message.get("content") or ""
    thoughts = str(message.get("reasoning_content") or message.get("reasoning") or "")
    if isinstance(content, str):
        return content, thoughts
    text = "".join(block["text"] for block in content if block["type"] == "text")
    return text, thoughts + "".join(json.dumps(block) for block in content if block["type"] == "thinking")


def is_bare_json(text: str) -> bool:
    """Thinking aside."""
    starts = [0, *(each.end() for each in THINKING_END.finditer(text))]
    return any(text[start:].lstrip().startswith(("{", "[")) for start in starts)


def read_json(text: str) -> object:
    """The JSON of a reply, which may follow thinking or a preamble, or stand in a code fence.

    The tag that ends thinking may also be quoted, in the thinking or in the JSON. So the answer is the first JSON
    that no such tag follows.
    """
    tags = list(THINKING_END.finditer(text))
    stretches = list(zip([0, *(each.end() for each in tags)], [*(each.start() for each in tags), None], strict=True))
    is_broken = False
    for start, end in stretches[1:] if tags and THINKING_START.match(text) else stretches:
        is_broken = is_broken and bool(BARE_JSON.match(text))
        for found in JSON_START.finditer(text[start:end]):
            at = start + found.end() - 1
            try:
                value, after = json.JSONDecoder(strict=False).raw_decode(text, at)
            except (ValueError, RecursionError):
                # Going on into broken JSON would take one of its parts for the whole.
                if text[at + 1 :].lstrip().startswith(('"', "{", "[")):
                    is_broken = True
                    break
                continue
            if not is_broken and (not tags or tags[-1].start() < after):
                return value
            break
    if is_broken:
        raise UnusableReply("The model's reply is broken or cut-off JSON.")
    raise UnusableReply(f"The model's reply holds no JSON: {text[stretches[-1][0] :].strip()[:100]!r}")
