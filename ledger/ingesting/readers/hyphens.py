"""Words that a PDF breaks at the end of a line."""

import re
from collections import Counter

# A word with its hyphens, and with the line ends that follow them.
WORD = re.compile(r"[^\W_]+(?:[-\u2010\xad]\n?[^\W_]+)*")
HYPHEN = re.compile(r"([-\u2010\xad]\n?)")
BROKEN_OFF = re.compile(r"[^\W\d_][-\u2010\xad]")
# In "pre- and post-war" the hyphen belongs to a word that comes later.
CONJUNCTIONS = frozenset(("and", "or", "to", "und", "oder", "bis", "en", "of", "og", "och", "eller"))


def mend(pages: list[str]) -> list[str]:
    """Puts each broken word on one line, if the document shows whether its hyphen is the word's own.

    Otherwise the break stays as it was printed. Search and the matching of quotes take it either way.
    """
    pages = _without_words_across(pages)
    spellings: Counter[str] = Counter()
    for page in pages:
        for word in WORD.findall(page.casefold()):
            parts = HYPHEN.split(word)
            if "\n" not in word:
                spellings.update(parts[::2])
            spellings.update(f"{parts[n - 1]}-{parts[n + 1]}" for n in range(1, len(parts), 2) if parts[n] == "-")

    def whole(match: re.Match[str]) -> str:
        if "\n" not in match[0] and "\xad" not in match[0]:
            return match[0]
        parts = HYPHEN.split(match[0])
        for n in range(1, len(parts), 2):
            parts[n] = _joint(parts[n - 1], parts[n], parts[n + 1], spellings)
        return "".join(parts)

    return [WORD.sub(whole, page).replace("\xad", "-") for page in pages]


def _without_words_across(pages: list[str]) -> list[str]:
    """A word goes with the page on which it starts, since chunks tend to be cut between pages."""
    pages = list(pages)
    for n in range(1, len(pages)):
        if BROKEN_OFF.fullmatch(pages[n - 1][-2:]) and pages[n][:1].islower():
            ending, *rest = pages[n].split(maxsplit=1)
            if rest:
                pages[n - 1], pages[n] = f"{pages[n - 1]}\n{ending}", rest[0]
    return pages


def _joint(before: str, hyphen: str, after: str, spellings: Counter[str]) -> str:
    if hyphen[0] == "\xad":  # Some writers of PDF give every hyphen this code.
        hyphen = "-" + hyphen[1:]
    if len(hyphen) == 1:
        return hyphen
    joined, hyphenated = spellings[(before + after).casefold()], spellings[f"{before}-{after}".casefold()]
    # Two numbers may be a range, or rows of a column.
    if before[-1].isdigit() and after[0].isdigit():
        return hyphen
    if joined != hyphenated:
        return "" if joined > hyphenated else hyphen[0]
    if after in CONJUNCTIONS:
        return hyphen
    is_compound = before[-1].isdigit() or after[0].isdigit() or before[-1].isupper() != after[0].isupper()
    return hyphen[0] if is_compound else hyphen
