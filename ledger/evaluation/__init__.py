"""Scoring extraction and retrieval against known answers."""
