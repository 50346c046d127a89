"""What the readers make of one file."""

from ledger.errors import InvalidInput
from ledger.ingesting.readers import ReadOptions, read


def items(path, content=None, **options):
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [found.item for found in read([path], ReadOptions(**options))]


def refusal(path, content=None, **options):
    [error] = items(path, content, **options)
    assert isinstance(error, InvalidInput)
    return str(error)
