// The built-in entity_profile, on the graph.
MATCH (e:Entity {id: $entity_id})
OPTIONAL MATCH (e)<-[:ABOUT]-(f:Fact {subject_id: $entity_id})-[:HAS_VERSION]->(v:FactVersion {status: 'current'})
RETURN e.id AS entity_id, e.name AS name, e.type AS type, f.predicate AS predicate, v.object_id AS object_id,
    v.value AS value, v.claim_ids AS claim_ids, v.unit AS unit, f.is_contested AS is_contested
ORDER BY f.predicate, v.object_id, v.value, v.unit
