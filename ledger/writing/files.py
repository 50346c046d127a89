"""How a file is named once it is stored as a document, whether it was loaded or ingested."""

import hashlib
import unicodedata

from ledger import limits
from ledger.records import exact

DEFAULT_SOURCE = "files"


def fitted_id(name: str) -> str:
    """A path that is too long for an id keeps both its ends, with a digest of the whole between them."""
    if len(name) <= limits.ID_LENGTH:
        return name
    half = (limits.ID_LENGTH - 26) // 2
    return f"{name[:half]}~{digest(name)}~{name[-half:]}"


def digest(value: object) -> str:
    text = unicodedata.normalize("NFC", exact.dumps(value, ensure_ascii=False))
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]
