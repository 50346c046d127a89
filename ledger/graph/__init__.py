"""Cypher on an audience's graph."""
