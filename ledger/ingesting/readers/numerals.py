"""The numbers of list items."""

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
ROMAN |= {"iv": 4, "i": 1}


def spell(number: int, style: str | None) -> str:
    """The styles have Word's names. Any other is spelt in digits."""
    if style in ("lowerLetter", "upperLetter") and 0 < number <= 26 * 10:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style in ("lowerRoman", "upperRoman") and 0 < number < 4000:
        text = ""
        for letters, value in ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    else:
        return f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text
