create or replace function ledger.neighbours(
    of_entity text, valid_at timestamptz default null, known_at timestamptz default null, min_weight float8 default 0
) returns table (entity_id text, name text, type text, direction text, fact ledger_data.fact)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
-- It keeps to its caller's reading by itself. The policies would only repeat that, for a quarter of its time.
declare
    r ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(valid_at, known_at, min_weight), of_entity);
    v_id text := of_entity;
begin
    if r.merges_no is not null then
        v_id := (select id from ledger_data.canonical(r, of_entity));
    end if;
    return query
    select h.to_id, coalesce(e.name, h.to_id), e.type, h.direction, h.fact
    from ledger_data.hops(r, array[v_id], null, 'both') h
    left join ledger_data.entity_record(r, r.scopes, h.to_id) e on true
    order by h.direction desc, (h.fact).predicate collate "C", h.to_id collate "C";
end
$$;
comment on function ledger.neighbours is 'The entities one fact away, in either direction, each with that fact.';
call ledger_data.expose('ledger.neighbours', '{ledger_analyst, ledger_service, ledger_worker}');
