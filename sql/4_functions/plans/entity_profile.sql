-- One row for each current fact of the entity, or one row with no fact. No row if the caller knows no such entity.
create or replace function ledger_data.entity_profile(p_entity_id text, p_valid_at timestamptz, p_known_at timestamptz)
returns table (
    entity_id text, name text, type text, predicate text, object_id text, value jsonb, claim_ids text[], unit text,
    is_contested boolean
)
language plpgsql set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, 0);
begin
    return query
    select c.id, coalesce(e.name, c.id), e.type, f.predicate, f.object_id, f.value, f.claim_ids, f.unit, f.is_contested
    from ledger_data.canonical(r, p_entity_id) c
    left join ledger_data.entity_record(r, r.scopes, c.id) e on true
    left join ledger_data.facts_about(r, coalesce(p_entity_id, ''), null) f on true
    where e.name is not null or f.fact_id is not null or exists (select from ledger_data.hops(r, array[c.id], null, 'in'))
    order by f.predicate collate "C", f.object_id collate "C", f.value, f.unit collate "C";
end
$$;
