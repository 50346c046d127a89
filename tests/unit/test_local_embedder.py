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


def test_the_end_of_a_long_text_counts():
    start = "The committee met again and went through the accounts of the quarter. " * 50
    endings = ["The zebras crossed the river in the dry season. " * 12, "The violinist tuned her strings. " * 18]
    *long, zebras, violins = LocalEmbedder(Settings().cache).embed(
        [*(start + each for each in endings), "zebras at a river", "tuning a violin"]
    )
    assert long[0] @ zebras > long[1] @ zebras + 0.03
    assert long[1] @ violins > long[0] @ violins + 0.03
