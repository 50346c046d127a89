"""Cutting text into chunks, words and names."""
