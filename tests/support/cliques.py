"""Graphs whose communities are known, as pairs for `link`."""

import itertools


def clique(name, size=4):
    return list(itertools.combinations([f"{name}{n}" for n in range(size)], 2))


def ring_of_cliques(count, size=4):
    """With enough of them, modularity joins neighbouring cliques, and the next level parts them again."""
    bridges = [(f"c{n}-0", f"c{(n + 1) % count}-1") for n in range(count)]
    return [pair for n in range(count) for pair in clique(f"c{n}-", size)] + bridges
