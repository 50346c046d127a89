"""Cutting text into chunks, words and names."""

# The start and the excluded end of some characters in a text.
Offsets = tuple[int, int]
