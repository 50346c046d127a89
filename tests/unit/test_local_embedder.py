"""The embedding model that runs in this process."""

import numpy as np

from ledger.models.embedding import LocalEmbedder
from ledger.settings import Settings


def test_a_local_vector_depends_only_on_its_text():
    embedder = LocalEmbedder(Settings().cache)
    alone, among = (
        embedder.embed(["Acme owns a mill"]),
        embedder.embed(["Something else entirely, and longer", "Acme owns a mill"]),
    )
    assert np.array_equal(alone[0], among[1])
