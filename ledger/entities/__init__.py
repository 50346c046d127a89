"""Finding entities by name, deciding which are the same, and describing them."""
