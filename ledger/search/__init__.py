"""Finding passages, facts and entities by keywords, vectors and a walk, with no language model."""
