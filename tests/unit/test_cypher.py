"""Reading the text of a Cypher query."""

import pytest

from ledger.graph.cypher_text import returned_names


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("MATCH (n) RETURN n.id, n.id, count(*) AS `how many` ORDER BY n.id, n.name", ["n.id", "n.id (2)", "how many"]),
        ("match (n {set: 'RETURN a, b'}) return distinct [1, 2], {a: 1, b: n.limit} as m", ["[1, 2]", "m"]),
        ("RETURN 1 AS a // one, two\nUNION RETURN 2 AS a", ["a"]),
        ("MATCH (n) WITH n LIMIT 1 RETURN n.delete AS set, 'it\\'s, so'", ["set", "'it\\'s, so'"]),
    ],
)
def test_the_returned_items_are_found(query, names):
    assert returned_names(query) == names
