"""Groups of closely related entities, and their summaries."""
