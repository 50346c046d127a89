"""From a chunk of text to grounded claims, entities and events."""
