"""The scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, Chinese and Japanese.

Both patterns match one character. Stored chunks, terms and name keys depend on them.
"""

_COMMON = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Radicals, punctuation, Bopomofo, full-width forms and rare Han characters.
_OTHERS = "\u2e80-\u303f\u3100-\u33ff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"

UNSPACED = f"[{_COMMON}{_OTHERS}]"
# Names are filed by the common characters alone. To widen this, file the stored names again.
UNSPACED_IN_NAMES = f"[{_COMMON}]"
