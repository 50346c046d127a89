"""A payload's canonical text, and the spans in it that JSON Pointers (RFC 6901) name."""

from collections.abc import Collection

from ledger.records import exact


def canonical(payload: object, pointers: Collection[str]) -> tuple[str, dict[str, tuple[int, int]]]:
    """Compact JSON with keys in code point order. A pointer that names nothing gets no span."""
    pieces: list[str] = []
    spans: dict[str, tuple[int, int]] = {}
    length = 0

    def emit(piece: str) -> None:
        nonlocal length
        pieces.append(piece)
        length += len(piece)

    def visit(value: object, pointer: str) -> None:
        start = length
        if isinstance(value, dict):
            emit("{")
            for index, key in enumerate(sorted(value)):
                emit(("," if index else "") + exact.dumps(key, ensure_ascii=False) + ":")
                visit(value[key], pointer + "/" + key.replace("~", "~0").replace("/", "~1"))
            emit("}")
        elif isinstance(value, list | tuple):
            emit("[")
            for index, item in enumerate(value):
                emit("," if index else "")
                visit(item, f"{pointer}/{index}")
            emit("]")
        else:
            emit(exact.dumps(value, ensure_ascii=False))
        if pointer in pointers:
            spans[pointer] = (start, length)

    visit(payload, "")
    return "".join(pieces), spans
