// The built-in dependency_neighbors, on the graph. Matching by the edge's predicate works with any vocabulary.
MATCH (:Entity {id: $entity_id})-[edge]->(other:Entity)
WHERE edge.predicate = 'DEPENDS_ON'
RETURN other.id AS entity_id, other.name AS name, edge.claim_ids AS claim_ids, edge.is_contested AS is_contested
ORDER BY other.id
